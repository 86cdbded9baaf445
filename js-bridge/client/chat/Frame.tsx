import { type ReactNode, useRef } from "react";
import { usePolling } from "../hooks";
import { PageContext, type Remotes, type Translate } from "../host";
import styles from "../styles.css";
import { Boundary } from "../ui/Boundary";
import { dropSecondClick } from "../ui/controls";
import { usePageState } from "../usePageState";

const POLL_MS = 3000;

export interface ChatProps {
  t: Translate;
  remotes: Remotes;
}

/** Gives a row in the chat what the page's parts expect. While it is in view, its queries follow the files. */
export function Frame({ t, remotes, children }: ChatProps & { children: ReactNode }) {
  const page = usePageState(t, remotes);
  const element = useRef<HTMLDivElement>(null);
  usePolling(POLL_MS, async () => {
    const box = element.current?.getBoundingClientRect();
    if (!document.hidden && box && box.bottom > 0 && box.top < window.innerHeight) page.refresh();
  });
  return (
    <PageContext.Provider value={page}>
      <div ref={element} className="zm zm-chat" onClickCapture={dropSecondClick}>
        <style>{styles}</style>
        <Boundary>{children}</Boundary>
      </div>
    </PageContext.Provider>
  );
}
