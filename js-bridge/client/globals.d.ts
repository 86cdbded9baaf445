/** What dsh gives the page at run time, and what the build injects. */

declare const CONTRACT: { namespace: string; methods: Record<string, { browser: boolean }> };

declare module "*.css" {
  const text: string;
  export default text;
}

declare module "@deepseek-ai/dsh-client-ui-primitives" {
  import type { ComponentProps, FC, ReactNode } from "react";

  export const Button: FC<ComponentProps<"button"> & { variant?: "primary" | "outline" | "ghost"; size?: "sm" }>;
  export const Input: FC<ComponentProps<"input"> & { icon?: ReactNode }>;
  export const Checkbox: FC<{ checked: boolean; label: string; onChange(checked: boolean): void }>;
  export const Switch: FC<{ checked: boolean; label: string; disabled?: boolean; onChange(checked: boolean): void }>;
  export const Tag: FC<{ tone?: "outline" | "neutral" | "info" | "warning" | "danger"; children: ReactNode }>;
  export const Modal: FC<{
    open: boolean;
    title: string;
    closeLabel: string;
    description?: string;
    footer?: ReactNode;
    children?: ReactNode;
    onClose(): void;
  }>;
  export function SegmentedControl<Value extends string>(props: {
    id: string;
    label: string;
    value: Value;
    options: { value: Value; label: string }[];
    onChange(value: Value): void;
  }): ReactNode;
  export const IconSearchOutlineRegular: FC<{ size?: number }>;
}
