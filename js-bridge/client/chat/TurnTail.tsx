import { useSyncExternalStore } from "react";
import { type ChatProps, Frame } from "./Frame";
import { OfferRows } from "./OfferRows";
import { RECORDS, type Records } from "./records";

interface Source {
  subscribe(listener: () => void): () => void;
  getSnapshot(): Records | undefined;
}

/** Our rows under a turn's answer, one part for each kind of record. */
export function TurnTail({ turn, t, remotes }: ChatProps & { turn: { data: { source(key: string): Source } } }) {
  const source = turn.data.source(RECORDS);
  const records = useSyncExternalStore(source.subscribe, source.getSnapshot);
  if (!records?.offer) return null;
  return (
    <Frame t={t} remotes={remotes}>
      <OfferRows offers={records.offer} />
    </Frame>
  );
}
