import { useEffect, useRef } from "react";

/**
 * Most actions remove or disable the button that set them off, and the browser then sends the keyboard back to the
 * top of dsh's dialog. This moves the focus to the nearest section that is still there instead.
 */
export function useKeptFocus() {
  const page = useRef<HTMLElement>(null);
  useEffect(() => {
    const top = page.current;
    if (!top) return;
    let path: HTMLElement[] = [];
    const remember = (event: Event) => {
      path = event.composedPath().filter((node) => node instanceof HTMLElement);
    };
    const observer = new MutationObserver(() => {
      const [last] = path;
      const lost = last && (!last.isConnected || last.matches(":disabled"));
      if (!lost || (document.activeElement !== document.body && document.activeElement !== last)) return;
      const section = path.find((element) => element.isConnected && element.tagName === "SECTION");
      section?.setAttribute("tabindex", "-1");
      section?.focus({ preventScroll: true });
    });
    top.addEventListener("focusin", remember);
    observer.observe(top, { childList: true, subtree: true, attributeFilter: ["disabled"] });
    return () => {
      top.removeEventListener("focusin", remember);
      observer.disconnect();
    };
  }, []);
  return page;
}
