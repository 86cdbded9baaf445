import { useState } from "react";
import { useQuery } from "../hooks";
import { usePage } from "../host";
import { Group } from "../ui/Group";
import { Loaded } from "../ui/states";
import { type Linking, MemoryLink } from "./MemoryLink";
import { idOf } from "./names";

/** It compares every memory with the others, so it runs only while it is unfolded. */
export function Tidy(linking: Linking) {
  const { t } = usePage();
  const [open, setOpen] = useState(false);
  return (
    <details className="zm-group" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{t("tidy.title")}</summary>
      {open && <Untidy {...linking} />}
    </details>
  );
}

function Untidy(linking: Linking) {
  const { t } = usePage();
  const found = useQuery("tidy", { key: linking.project });
  return (
    <div className="zm-stack zm-inset">
      <Loaded query={found}>
        {({ twins, deadLinks, unused }) => (
          <>
            <p className="zm-hint">{t(twins.length + deadLinks.length + unused.length ? "tidy.about" : "tidy.none")}</p>
            <Group open title={t("tidy.twins")} items={twins}>
              {({ memories, sameName }) => (
                <span className="zm-names">
                  {memories.map((memory) => (
                    <MemoryLink key={idOf(memory)} memory={memory} {...linking} />
                  ))}
                  <span className="zm-hint">{t(sameName ? "tidy.sameName" : "tidy.alike")}</span>
                </span>
              )}
            </Group>
            <Group open title={t("tidy.deadLinks")} items={deadLinks}>
              {({ line, target, ...memory }) => (
                <span className="zm-names">
                  <MemoryLink memory={memory} {...linking} />
                  <span className="zm-hint">{t("tidy.deadLink", { line, target })}</span>
                </span>
              )}
            </Group>
            <Group open title={t("tidy.unused")} items={unused}>
              {({ ageDays, ...memory }) => (
                <span className="zm-names">
                  <MemoryLink memory={memory} {...linking} />
                  <span className="zm-hint">{t("tidy.age", { n: ageDays })}</span>
                </span>
              )}
            </Group>
          </>
        )}
      </Loaded>
    </div>
  );
}
