import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";

const ROW_PX = 52;
const PAGE_ROWS = 4;

interface Props<T> {
  label: string;
  items: T[];
  /** The height is capped at about this many rows. */
  rows?: number;
  rowPx?: number;
  /** The list goes back to its top when this changes. */
  query?: string;
  /** The selected row is brought into view when this changes. */
  visit?: unknown;
  isSelected?(item: T): boolean;
  onSelect(item: T): void;
  children(item: T): ReactNode;
}

/** A scrolling listbox that draws only the rows in view. Arrow keys move, and Enter or Space selects. */
export function List<T>(props: Props<T>) {
  const { label, items, rows = 4.5, rowPx = ROW_PX, query, visit, isSelected, onSelect, children } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [cursor, setCursor] = useState(0);
  const active = Math.min(cursor, items.length - 1);
  const selected = isSelected ? items.findIndex(isSelected) : -1;
  const virtual = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowPx,
    overscan: 6,
  });
  const shown = useRef<{ query?: string; visit?: unknown }>({ query });
  useEffect(() => {
    const moveTo = (row: number) => {
      setCursor(row);
      virtual.scrollToIndex(row);
    };
    if (shown.current.query !== query) {
      shown.current = { query, visit };
      moveTo(0);
    } else if (shown.current.visit !== visit && selected >= 0) {
      shown.current.visit = visit;
      moveTo(selected);
    }
  }, [query, visit, selected, virtual]);

  function onKeyDown(event: KeyboardEvent) {
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: PAGE_ROWS,
      PageUp: -PAGE_ROWS,
      Home: -items.length,
      End: items.length,
    };
    const step = steps[event.key];
    const item = items[active];
    if (step !== undefined) {
      const next = Math.max(0, Math.min(items.length - 1, active + step));
      setCursor(next);
      virtual.scrollToIndex(next);
    } else if ((event.key === "Enter" || event.key === " ") && item) onSelect(item);
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={scroller}
      className="zm-list"
      style={{ maxHeight: rows * rowPx }}
      role="listbox"
      aria-label={label}
      aria-activedescendant={`${id}-${active}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: items.length * rowPx }}>
        {virtual.getVirtualItems().map(({ index, start }) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents: the listbox handles the keys for its options.
          <div
            key={index}
            id={`${id}-${index}`}
            className="zm-option"
            style={{ height: rowPx, top: start }}
            role="option"
            tabIndex={-1}
            aria-selected={index === selected}
            aria-posinset={index + 1}
            aria-setsize={items.length}
            data-active={index === active}
            onClick={() => onSelect(items[index] as T)}
          >
            {children(items[index] as T)}
          </div>
        ))}
      </div>
    </div>
  );
}

/** The two lines of a row: a title with tags and a figure, and a detail with another figure. */
export function Row(props: {
  title: ReactNode;
  tags?: ReactNode;
  figure?: ReactNode;
  detail?: ReactNode;
  note?: ReactNode;
}) {
  return (
    <>
      <div className="zm-line">
        <span className="zm-clip">{props.title}</span>
        {props.tags}
        <span className="zm-hint zm-end zm-aside">{props.figure}</span>
      </div>
      <div className="zm-line zm-hint">
        <span className="zm-clip">{props.detail}</span>
        <span className="zm-end zm-aside">{props.note}</span>
      </div>
    </>
  );
}
