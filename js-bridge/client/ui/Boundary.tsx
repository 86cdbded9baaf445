import { Component, type ReactNode } from "react";
import { ErrorCard } from "./states";

/** A bug of ours shows as an error card, and leaves the rest of dsh alone. */
export class Boundary extends Component<{ children: ReactNode }, { message?: string }> {
  override state: { message?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { message: String(error) };
  }

  override render() {
    const { message } = this.state;
    if (message === undefined) return this.props.children;
    return <ErrorCard error={{ code: "internal", message }} onRetry={() => this.setState({ message: undefined })} />;
  }
}
