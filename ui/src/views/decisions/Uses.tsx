import { useAct } from "../../api"
import { Button, Card, Choice, counted, Entry, Meter, number, Section, sentence } from "../../kit"
import type { Counts, Report, Use } from "./decisions"

const MODES = [
  ["off", "Off"],
  ["shadow", "Shadow"],
  ["live", "Live"],
] as const

export function Uses({ uses, cheap_models }: Report) {
  const act = useAct()
  return (
    <Section title="Uses">
      <p className="muted">In shadow, a use changes nothing and only logs what it would do.</p>
      <div className="cards">
        {uses.map((use) => (
          <Card
            key={use.use}
            title={sentence(use.use).replace(/\.$/, "")}
            aside={
              <Choice
                label={`Mode of ${use.use}`}
                value={use.mode}
                options={MODES}
                onChange={(mode) => act("decisions mode", { use: use.use, mode }, { quiet: true })}
              />
            }
          >
            <p className="muted">{use.purpose}.</p>
            <Account use={use} shadow {...use.shadow} />
            <Account use={use} {...use.live} />
            {use.use === "compaction" && (
              <p className="muted small">Off by default: it can lose what is needed later.</p>
            )}
            {use.use === "routing" && <CheapModels models={cheap_models} />}
          </Card>
        ))}
      </div>
    </Section>
  )
}

function Account(props: Counts & { use: Use; shadow?: boolean }) {
  const { use, shadow, decisions, acts, tokens, compared, followed } = props
  if (!decisions) return null
  const share = `${shadow ? "Would have acted" : "Acted"} on ${number(acts)} of ${number(decisions)}`
  const fate = use.use === "routing" ? "moved to a cheaper model" : "left out"
  const facts = [
    share,
    tokens && `${counted(tokens, "token")} ${shadow ? "would have been " : ""}${fate}`,
    compared && `the agent picked the same in ${number(followed)}`,
  ]
  return (
    <>
      <Meter label={share} of={decisions} parts={[["busy", acts]]} />
      <p>{facts.filter(Boolean).join(" · ")}</p>
    </>
  )
}

function CheapModels({ models }: { models: string[] }) {
  const act = useAct()
  const set = (text: string) => act("decisions cheap", { models: text.split(",") }, { quiet: true })
  return (
    <>
      <p className="small">
        {models.length ? "Easy turns: " : "No cheap model yet. For example: "}
        <code>{models.join(", ") || "small-model window=128k tools"}</code>
      </p>
      <Entry label="Cheap models" verb="Set" onSubmit={set} />
      {models.length > 0 && (
        <Button quiet onClick={() => act("decisions cheap", { models: [], clear: true })}>
          Clear
        </Button>
      )}
    </>
  )
}
