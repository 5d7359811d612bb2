import { useAct } from "../../api"
import { Badge, Button, Chart, Code, Entry, Facts, Section, sentence, Text } from "../../kit"
import { type Audit, type Claim, fullVerdict, type Round, standing } from "./audit"

export function ClaimDetail({ audit, claim }: { audit: Audit; claim: Claim }) {
  const act = useAct()
  const { tone } = standing(claim)
  const given = { audit: audit.id, claims: [claim.id] }
  const idle = audit.state !== "running"
  return (
    <Section
      title={`Claim ${claim.id}`}
      aside={
        <>
          <Badge tone={tone}>{fullVerdict(claim)}</Badge>
          {claim.trust && (
            <Badge tone={claim.trust === "high" ? "plain" : "warn"}>{claim.trust} trust</Badge>
          )}
        </>
      }
    >
      <blockquote className="part" dir="auto">
        “{claim.quote}” <span className="muted">page {claim.page}</span>
      </blockquote>
      {claim.tested && claim.tested !== claim.quote && <Text>{`Read as: ${claim.tested}`}</Text>}
      {claim.flags.map(({ text, serious }, index) => (
        <p key={index} className={`notice ${serious ? "warn" : "plain"}`}>
          {text}
        </p>
      ))}
      <Tested {...claim} />
      {claim.before.map((round, index) => (
        <details key={index}>
          <summary>{`Before, round ${index + 1}: ${round.verdict}`}</summary>
          <div className="part stack">
            <Tested {...round} />
          </div>
        </details>
      ))}
      {idle && claim.state === "skipped" && (
        <div className="row">
          <Button onClick={() => act("audit resume", given)}>Test it</Button>
        </div>
      )}
      {idle && claim.state === "done" && claim.verdict !== "untestable" && (
        <Entry
          label="What to do otherwise"
          verb="Test again"
          onSubmit={(notes) => act("audit improve", { ...given, notes })}
        />
      )}
      {claim.design && <p className="muted small">{audit.caveat}</p>}
    </Section>
  )
}

function Tested(round: Round) {
  const { verdict, reason, notes, notes_by, plot, controls, design, criterion, attempts, worst } =
    round
  return (
    <>
      {reason && <Text>{reason}</Text>}
      {notes && <Text>{`Notes by the ${notes_by}: ${notes}`}</Text>}
      {controls.length > 0 && (
        <p className="row">
          {controls.map(({ name, right, values, ok }) => (
            <Badge key={name} tone={ok ? "good" : "bad"}>
              {`${sentence(name)} control: ${right} of ${values.length} right`}
            </Badge>
          ))}
        </p>
      )}
      {plot && <Chart chart={plot} />}
      {worst && (
        <details open={verdict === "falsified"}>
          <summary>
            {verdict === "falsified" ? "The counterexample" : "The worst case found"}
          </summary>
          <Code>{worst.input}</Code>
        </details>
      )}
      {design && (
        <details open>
          <summary>Design, fixed before any script</summary>
          <Facts
            of={{
              Setup: design.setup,
              Measured: design.measurement,
              Criterion: criterion,
              ...(design.premises
                ? { Premises: design.premises }
                : { Positive: design.positive, Negative: design.negative }),
            }}
          />
        </details>
      )}
      {attempts.map(({ generate, measure, verdict, reason }, index) => (
        <details key={index}>
          <summary>{`Attempt ${index + 1}: ${verdict ?? "no result yet"}`}</summary>
          <div className="stack">
            {reason && <Text>{reason}</Text>}
            <Code>{generate}</Code>
            <Code>{measure}</Code>
          </div>
        </details>
      ))}
    </>
  )
}
