import { useAct, useCommand } from "../../api"
import { Ago, Badge, Button, counted, Facts, Form, Loaded, Section, Text } from "../../kit"
import { Decision, useInbox } from "../inbox"
import { followedIn, type Habit, percent } from "./habit"

interface Shown extends Habit {
  evidence: {
    mark: string
    kind: string
    against: number
    quote: string
    request: string
    at: number
  }[]
  probes: { request: string; applies: boolean; passes: boolean }[]
  versions: number[]
}

const WHY_NOT_SENT: Partial<Record<Habit["state"], string>> = {
  weakened: "You have contradicted it, so the agent is no longer told.",
  removed: "A sync or a restore took it away, so the agent is no longer told.",
  declined: "It came from elsewhere, and you declined it on this machine.",
}

export function Detail({ id }: { id: string }) {
  return (
    <Loaded query={useCommand<Shown>("habits show", { habit: id })}>
      {(habit) => (
        <>
          <Standing {...habit} />
          <Evidence {...habit} />
          <Probes {...habit} />
          <Wording key={habit.statement + habit.project} {...habit} />
        </>
      )}
    </Loaded>
  )
}

function Standing(habit: Shown) {
  const act = useAct()
  const given = { habit: habit.id }
  const item = useInbox().data?.items.find(({ request }) => request.habit === habit.id)
  const facts = (
    <Facts
      of={{
        Applies: habit.scope,
        Strength: percent(habit.strength),
        Applied: !item && `in ${counted(habit.applied, "turn")}`,
        Followed: followedIn(habit),
        Stopped: habit.caught > 0 && counted(habit.caught, "command"),
        "Said again": habit.repeated > 0 && counted(habit.repeated, "time"),
        "Learnt by": habit.versions.map((number) => `v${number}`).join(", "),
      }}
    />
  )
  if (item)
    return (
      <Decision key={item.id} item={item} title={habit.statement}>
        {facts}
      </Decision>
    )
  const forget = () => act("habits forget", given, { verb: "Forget" })
  return (
    <Section named title={habit.statement} aside={<Button onClick={forget}>Forget</Button>}>
      {WHY_NOT_SENT[habit.state] && (
        <div className="notice warn">
          <p>{WHY_NOT_SENT[habit.state]}</p>
          <Button onClick={() => act("habits edit", given)}>Take it up</Button>
        </div>
      )}
      {facts}
    </Section>
  )
}

function Evidence({ evidence }: Shown) {
  return (
    <Section title="Evidence">
      {evidence.length === 0 && <p className="muted">None in this machine's conversations.</p>}
      {evidence.toReversed().map(({ mark, kind, against, quote, request, at }) => (
        <div key={mark} className="card stack close">
          <span className="row spread muted small">
            <Badge tone={against ? "warn" : "plain"}>{against ? "against it" : kind}</Badge>
            <Ago time={at} />
          </span>
          <Text>{quote}</Text>
          {request && <span className="muted small">After: {request}</span>}
        </div>
      ))}
    </Section>
  )
}

function Probes({ probes }: Shown) {
  return (
    <Section title="Probes">
      <ul className="stack close">
        {probes.map(({ request, applies, passes }) => (
          <li key={request} className="row spread">
            <span dir="auto">{request}</span>
            <Badge tone={passes ? (applies ? "good" : "plain") : "bad"}>
              {applies === passes ? "sent" : "not sent"}
              {!passes && ", wrongly"}
            </Badge>
          </li>
        ))}
      </ul>
    </Section>
  )
}

function Wording({ id, statement, project }: Shown) {
  const act = useAct()
  return (
    <details>
      <summary>Change its words or scope</summary>
      <Form
        verb="Save and approve"
        fields={{
          text: { label: "What the agent is told", value: statement, required: true },
          project: { label: "Project, or empty for everywhere", value: project },
        }}
        onSubmit={(values) =>
          act("habits edit", { habit: id, ...values, everywhere: !values.project })
        }
      />
    </details>
  )
}
