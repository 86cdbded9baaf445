/** dsh's primitives, in the forms that the page repeats. */

import {
  Button,
  IconSearchOutlineRegular,
  Input,
  Modal,
  SegmentedControl,
} from "@deepseek-ai/dsh-client-ui-primitives";
import { type ComponentProps, type ReactNode, useId } from "react";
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

export function Dialog(props: {
  title: string;
  description?: string;
  confirm: string;
  disabled?: boolean;
  children?: ReactNode;
  onConfirm(): void;
  onClose(): void;
}) {
  const { t } = usePage();
  const confirm = () => {
    props.onClose();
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
