// What an audit says of the whole paper.
import { useState } from "react"
import { useCommand } from "../../api"
import { Badge, Button, type Check, Checks, counted, Failure, Loaded, Section } from "../../kit"
import type { Audit } from "./audit"

export function Statistics({ results, unchecked }: Audit["statistics"]) {
  const worstFirst = results.toSorted((a, b) => b.verdict.localeCompare(a.verdict))
  return (
    <Section title="Reported statistics">
      {results.length + unchecked.length === 0 && (
        <p className="muted">No test with its p-value, and no mean of whole numbers, was found.</p>
      )}
      {worstFirst.map(({ text, page, verdict, computed, changes_conclusion }, index) => (
        <div key={index} className="part stack close">
          <p className="row spread">
            <code>{text}</code>{" "}
            <Badge tone={verdict === "consistent" ? "good" : "bad"}>{verdict}</Badge>
          </p>
          <p className="muted small">{`Page ${page}: ${computed}${changes_conclusion ? ", which changes the conclusion" : ""}`}</p>
        </div>
      ))}
      {unchecked.map(({ text, page, reason }, index) => (
        <div key={index} className="part stack close">
          <code>{text}</code>
          <p className="muted small">{`Page ${page}, not checked. ${reason}`}</p>
        </div>
      ))}
    </Section>
  )
}

export function Evidence({ audit }: { audit: Audit }) {
  const [asked, setAsked] = useState(0)
  return (
    <Loaded
      query={useCommand<{ trust: string; points: Check[] }>("audit judge", { audit: audit.id })}
    >
      {({ trust, points }) => (
        <Section
          title="Trust in the evidence"
          aside={<Badge tone={trust === "high" ? "good" : "warn"}>{trust}</Badge>}
        >
          <Checks checks={points} />
          <p className="muted">{audit.caveat}</p>
          <div className="row">
            <Button onClick={() => setAsked(asked + 1)}>Verify and rerun</Button>
          </div>
          {asked > 0 && <Verified key={asked} audit={audit.id} />}
        </Section>
      )}
    </Loaded>
  )
}

function Verified({ audit }: { audit: string }) {
  const query = useCommand<{ problems: string[]; entries: number; reruns: number }>(
    "audit verify",
    { audit },
    { once: true },
  )
  return (
    <Loaded query={query}>
      {({ problems, entries, reruns }) =>
        problems.length ? (
          <Failure message={problems.join("\n")} />
        ) : (
          <p className="notice good">{`All ${entries} entries are intact, and ${counted(reruns, "experiment")} came out the same again.`}</p>
        )
      }
    </Loaded>
  )
}
