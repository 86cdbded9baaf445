import { useState } from "react";
import type { Offer } from "../contract";
import { usePromote } from "../files/usePromote";
import { usePage } from "../host";
import { SmallButton } from "../ui/controls";
import { Detail } from "../ui/states";
import { useStanding } from "./useStanding";

/** Memories that the agent wants in every project. Of one saved twice in a turn, the later text counts. */
export function OfferRows({ offers }: { offers: Offer[] }) {
  const latest = new Map(offers.map((offer) => [`${offer.key}/${offer.name}`, offer]));
  return [...latest].map(([id, offer]) => <OfferRow key={id} offer={offer} />);
}

function OfferRow({ offer }: { offer: Offer }) {
  const { t } = usePage();
  const { standing, file, error } = useStanding(offer);
  const [reading, setReading] = useState(false);
  const [movedFrom, setMovedFrom] = useState<unknown>();
  // Until the files are read again, the button would still be there for a second click.
  const promoting = usePromote(offer, () => setMovedFrom(file));
  const justMoved = file !== undefined && movedFrom === file;
  const movable = standing === "waiting" || standing === "changed";
  return (
    <section className="zm-card zm-stack" aria-label={t("offer.title", { name: offer.name })}>
      <div className="zm-line">
        <div className="zm-grow">
          <p>{file?.description ?? offer.description}</p>
          <p className="zm-hint">
            <span role="status">{t(standing ? `offer.${standing}` : "loading")}</span>{" "}
            {file && (
              <button type="button" className="zm-link" aria-expanded={reading} onClick={() => setReading(!reading)}>
                {t(reading ? "offer.hide" : "offer.read")}
              </button>
            )}
          </p>
          {error && <Detail message={error.message} />}
        </div>
        {movable && (
          <SmallButton
            primary
            disabled={promoting.busy || justMoved}
            onClick={() => promoting.run({ content: file?.content ?? "", version: offer.version })}
          >
            {t("promote.do")}
          </SmallButton>
        )}
      </div>
      {/* The source, since a rendering hides comments and addresses that the model would be given. */}
      {reading && file && <pre className="zm-source">{file.content}</pre>}
      {movable && promoting.view}
    </section>
  );
}
