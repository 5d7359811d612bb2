import { useAct, useCommand } from "../../api"
import { Button, Loaded, moment, number, Section, Table, Tiles } from "../../kit"
import type { View } from "../view"
import type { Logged, Report } from "./decisions"
import { Trial } from "./Trial"
import { Uses } from "./Uses"

const JUDGES: Record<string, string> = { local: "This machine", hermes: "Your model", jev: "Jev" }

function Decisions() {
  const query = useCommand<Report>("decisions report")
  return (
    <Loaded query={query}>
      {(report) => (
        <>
          <Overview {...report} />
          <Uses {...report} />
          <Trial />
          <Log />
        </>
      )}
    </Loaded>
  )
}

function Overview({ uses, backend, sent, days, model_ready }: Report) {
  const act = useAct()
  const made = uses.reduce((sum, { shadow, live }) => sum + shadow.decisions + live.decisions, 0)
  const goLocal = () => act("decisions backend", { name: "local" }, { done: "Nothing is sent." })
  const setUp = () => act("decisions setup", {}, { verb: "Set up", done: "The model is ready." })
  return (
    <>
      <Tiles
        tiles={[
          { label: "Judged by", value: JUDGES[backend] ?? backend },
          { label: `Decisions in ${days} days`, value: number(made) },
          { label: "Requests sent away", value: number(sent.requests) },
        ]}
      />
      {backend !== "local" && (
        <div className="notice warn">
          <p>
            Text leaves this machine, also in shadow: {number(sent.today)} of{" "}
            {number(sent.daily_budget)} requests today.
          </p>
          <Button onClick={goLocal}>Judge locally</Button>
        </div>
      )}
      {!model_ready && (
        <div className="notice warn">
          <p>Without the local model, only words are matched, which misses paraphrases.</p>
          <Button onClick={setUp}>Set up the model</Button>
        </div>
      )}
    </>
  )
}

function Log() {
  const query = useCommand<{ entries: Logged[] }>("decisions log", { last: 200 })
  const row = ({ at, message, use, mode, source, outcome, why }: Logged) => [
    moment(at),
    ...[message, use, outcome, why, mode, source],
  ]
  return (
    <Section title="Log">
      <p className="muted">The log stores no text. Messages come from Hermes's own history.</p>
      <Loaded query={query}>
        {({ entries }) =>
          entries.length > 0 && (
            <Table
              label="Latest decisions"
              columns={["When", "Your message", "Use", "Outcome", "Why", "Mode", "By"]}
              rows={entries.map(row)}
            />
          )
        }
      </Loaded>
    </Section>
  )
}

export const decisions: View = { name: "decisions", title: "Decisions", Body: Decisions }
