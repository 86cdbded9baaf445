import { useSyncExternalStore } from "react";
import { ChangeRow } from "./ChangeRow";
import { type ChatProps, Following, Frame } from "./Frame";
import { OfferRows } from "./OfferRows";
import { RECORDS, type Records } from "./records";

interface Source {
  subscribe(listener: () => void): () => void;
  getSnapshot(): Records | undefined;
}

/** Our rows under a turn's answer, one part for each kind of record. */
export function TurnTail({ turn, t, remotes }: ChatProps & { turn: { data: { source(key: string): Source } } }) {
  const source = turn.data.source(RECORDS);
  const { change, learnt, offer } = useSyncExternalStore(source.subscribe, source.getSnapshot) ?? {};
  if (!(change || learnt || offer)) return null;
  return (
    <Frame t={t} remotes={remotes}>
      {(change || learnt) && <ChangeRow changes={change} learnt={learnt} />}
      {offer && (
        <Following>
          <OfferRows offers={offer} />
        </Following>
      )}
    </Frame>
  );
}
