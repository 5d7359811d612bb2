// What an audit says of the whole paper.
import { useState } from "react"
import { useCommand } from "../../api"
import { Badge, Button, type Check, Checks, counted, Failure, Loaded, Section } from "../../kit"
import type { Audit, Statistic } from "./audit"

export function Statistics({ summary, results, unchecked }: Audit["statistics"]) {
  const wrong = results.filter(({ verdict }) => verdict === "inconsistent")
  const serious = wrong
    .filter(({ last_digit }) => !last_digit)
    .toSorted((a, b) => Number(b.changes_conclusion) - Number(a.changes_conclusion))
  const folded = {
    "inconsistent only in the last digit": wrong.filter(({ last_digit }) => last_digit).map(line),
    "read, but not judged": unchecked.map(({ text, page, reason }, index) => (
      <div key={index} className="part stack close">
        <code>{text}</code>
        <p className="muted small">{`Page ${page}. ${reason}`}</p>
      </div>
    )),
    consistent: results.filter(({ verdict }) => verdict === "consistent").map(line),
  }
  return (
    <Section title="Reported statistics">
      <p>{summary}</p>
      {serious.map(line)}
      {Object.entries(folded).map(
        ([title, lines]) =>
          lines.length > 0 && (
            <details key={title}>
              <summary>{`${lines.length} ${title}`}</summary>
              <div className="stack">{lines}</div>
            </details>
          ),
      )}
    </Section>
  )
}

function line(result: Statistic, index: number) {
  const { text, page, pages, verdict, computed, changes_conclusion, repaired } = result
  const weight = changes_conclusion ? ", which changes the conclusion" : ""
  const guess = repaired ? ` (damaged text: ${repaired})` : ""
  return (
    <div key={index} className="part stack close">
      <p className="row spread">
        <code>{text}</code>{" "}
        <Badge tone={verdict === "consistent" ? "good" : "bad"}>{verdict}</Badge>
      </p>
      <p className="muted small">{`Page ${(pages ?? [page]).join(", ")}: ${computed}${weight}${guess}`}</p>
    </div>
  )
}

export function MainFindings({ audit, onOpen }: { audit: Audit; onOpen: (id: string) => void }) {
  return (
    <Section title="What changes a conclusion">
      {audit.findings.length === 0 && <p className="muted">Nothing among what could be checked.</p>}
      {audit.findings.map(({ id, page, text }, index) => (
        <div key={index} className="part stack close">
          <p dir="auto">{text}</p>
          <p className="row spread">
            <span className="muted small">Page {page}</span>
            <Button onClick={() => onOpen(id)}>Show</Button>
          </p>
        </div>
      ))}
      <p className="muted small">{audit.statistics.summary}</p>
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
