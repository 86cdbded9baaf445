/** dsh's primitives, in the forms that the page repeats. */

import {
  Button,
  IconSearchOutlineRegular,
  Input,
  Modal,
  SegmentedControl,
} from "@deepseek-ai/dsh-client-ui-primitives";
import { type ComponentProps, type MouseEvent, type ReactNode, useId, useState } from "react";
import { usePage } from "../host";

export function SmallButton({ primary, ...props }: ComponentProps<"button"> & { primary?: boolean }) {
  return <Button size="sm" variant={primary ? "primary" : "outline"} {...props} />;
}

export function SearchBox({ label, value, onChange }: { label: string; value: string; onChange(value: string): void }) {
  return (
    <Input
      className="zm-search"
      type="search"
      icon={<IconSearchOutlineRegular size={14} />}
      aria-label={label}
      placeholder={label}
      maxLength={2000}
      value={value}
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={(event) => {
        if (event.key !== "Escape" || !value || event.nativeEvent.isComposing) return;
        // Otherwise dsh closes its settings.
        event.preventDefault();
        onChange("");
      }}
    />
  );
}

export function Tabs<Value extends string>(props: {
  label: string;
  value: Value;
  options: Partial<Record<NoInfer<Value>, string>>;
  onChange(value: NoInfer<Value>): void;
}) {
  const options = (Object.entries(props.options) as [Value, string][]).map(([value, label]) => ({ value, label }));
  return <SegmentedControl {...props} id={useId()} options={options} />;
}

/** The chosen tab. It is `first` again whenever `visit` changes. */
export function useTab<Value extends string>(first: Value, visit: unknown): [Value, (tab: Value) => void] {
  const [chosen, choose] = useState({ tab: first, visit });
  return [chosen.visit === visit ? chosen.tab : first, (tab) => choose({ tab, visit })];
}

/** As a `ref`, it scrolls the element into view when it appears. */
export function reveal(element: Element | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

/** The first click of a double-click often puts something else under the pointer, which the user has not seen yet. */
export function dropSecondClick(event: MouseEvent) {
  const repeats = event.target instanceof Element && event.target.closest("input, label, [data-repeats]");
  if (event.detail > 1 && !repeats) event.stopPropagation();
}

export function Dialog(props: {
  title: string;
  description?: string;
  confirm: string;
  disabled?: boolean;
  /** The caller closes it, once what was confirmed has worked. */
  staysOpen?: boolean;
  children?: ReactNode;
  onConfirm(): void;
  onClose(): void;
}) {
  const { t } = usePage();
  const confirm = () => {
    if (!props.staysOpen) props.onClose();
    props.onConfirm();
  };
  const footer = (
    <>
      <Button variant="outline" onClick={props.onClose}>
        {t("cancel")}
      </Button>
      <Button variant="primary" disabled={props.disabled} onClick={confirm}>
        {props.confirm}
      </Button>
    </>
  );
  return (
    <Modal
      open
      title={props.title}
      description={props.description}
      closeLabel={t("close")}
      footer={footer}
      onClose={props.onClose}
    >
      {props.children && <div className="zm zm-dialog">{props.children}</div>}
    </Modal>
  );
}
