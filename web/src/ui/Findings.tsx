import { useState } from "react";
import type { Details, Finding, Level } from "../api";
import { useStore } from "../store";

const LETTERS_SHOWN = 300;

/** A finding on a wide table may list thousands of columns. */
function Message({ text }: { text: string }) {
  const [whole, setWhole] = useState(false);
  if (whole || text.length <= 2 * LETTERS_SHOWN) return text;
  return (
    <>
      {text.slice(0, LETTERS_SHOWN)}…{" "}
      <button className="quiet" onClick={() => setWhole(true)}>
        Show all
      </button>
    </>
  );
}

export function Findings({ findings, explain }: { findings: Finding[]; explain?: boolean }) {
  const { project } = useStore();
  const families = [...new Set(findings.map((finding) => finding.family))];
  return (
    <dl className="findings">
      {families.map((family) => (
        <div key={family}>
          <dt>{family}</dt>
          {findings
            .filter((finding) => finding.family === family)
            .map((finding, at) => (
              <dd key={at}>
                <span className="severity">{finding.severity}</span>{" "}
                {finding.accepted && <span className="muted">(accepted) </span>}
                <Message text={finding.message} />
                {explain && finding.place && (
                  <p className="place">
                    <code>{finding.place}</code>
                  </p>
                )}
                {explain && (
                  <p className="muted">
                    <code>{finding.rule}</code> {project.rules[finding.rule]}
                  </p>
                )}
              </dd>
            ))}
        </div>
      ))}
    </dl>
  );
}

export function HealthBox(props: { details: Details; level: Level | null; explain?: boolean }) {
  const { live } = useStore();
  const findings = [...(live.findings[props.details.id] ?? []), ...props.details.health];
  if (!findings.length) return null;
  return (
    <section
      className={`notice health ${props.level ?? ""}`}
      aria-label="Health findings"
      tabIndex={0}
    >
      <Findings findings={findings} explain={props.explain} />
    </section>
  );
}
