import { type ReactNode, useRef } from "react";
import { usePolling } from "../hooks";
import { PageContext, type Remotes, type Translate, usePage } from "../host";
import { Boundary } from "../ui/Boundary";
import { dropSecondClick } from "../ui/controls";
import { usePageState } from "../usePageState";

const POLL_MS = 3000;

export interface ChatProps {
  t: Translate;
  remotes: Remotes;
}

/** Gives a row in the chat what the page's parts expect. */
export function Frame({ t, remotes, children }: ChatProps & { children: ReactNode }) {
  return (
    <PageContext.Provider value={usePageState(t, remotes)}>
      <div className="zm zm-chat" onClickCapture={dropSecondClick}>
        <Boundary>{children}</Boundary>
      </div>
    </PageContext.Provider>
  );
}

/** While it is in view, its frame's queries follow the files. Only for rare rows: the browser has six connections. */
export function Following({ children }: { children: ReactNode }) {
  const { refresh } = usePage();
  const element = useRef<HTMLDivElement>(null);
  usePolling(POLL_MS, async () => {
    const box = element.current?.getBoundingClientRect();
    if (!document.hidden && box && box.bottom > 0 && box.top < window.innerHeight) refresh();
  });
  return (
    <div ref={element} className="zm-stack">
      {children}
    </div>
  );
}
