import { useState } from "react"
import { useAct } from "../../api"
import { Badge, Button, Facts, Form, moment, number, Section } from "../../kit"
import { coloursOf } from "./colours"
import { Dot } from "./Shares"
import type { Goal, Standing } from "./standing"

export function Goals({ goals, now, snoozed_until: until, nudges, model }: Standing) {
  const act = useAct()
  const [editing, setEditing] = useState(false)
  const colours = coloursOf(goals)
  const spent = `${number(model.tokens_today)} of ${number(model.daily_tokens)} tokens today`
  return (
    <Section
      title="Goals"
      aside={
        <>
          <Button onClick={() => act("focus snooze", { span: [until ? "off" : "today"] })}>
            {until ? "Resume nudges" : "Snooze today"}
          </Button>
          <Button onClick={() => setEditing(!editing)}>{editing ? "Cancel" : "Edit"}</Button>
        </>
      }
    >
      {editing ? (
        <GoalsForm goals={goals} onSaved={() => setEditing(false)} />
      ) : (
        <ol className="cards">
          {goals.map(({ id, text, share }) => (
            <li key={id} className="card stack close">
              <span className="row single">
                <Dot colour={colours.get(id)} />
                <b dir="auto">{text}</b>
              </span>
              <span className="row spread muted">
                {share}% planned
                {now?.label === id && <Badge tone="busy">now</Badge>}
              </span>
            </li>
          ))}
        </ol>
      )}
      <Facts
        of={{
          "On a detour": now?.label === "detour" && now.theme,
          Nudges: nudges ? until && `snoozed until ${moment(until)}` : "off",
          Model: !model.on ? "never asked" : model.failing ? "did not answer last time" : spent,
        }}
      />
    </Section>
  )
}

export function GoalsForm({ goals, onSaved }: { goals: Goal[]; onSaved?(): void }) {
  const act = useAct()
  const label = "One goal a line, with its share of the week or none"
  const value = goals.map(({ text, share }) => `${text} (${share}%)`).join("\n")
  return (
    <Form
      verb="Save goals"
      fields={{ typed: { label, value, required: true, code: true } }}
      onSubmit={async ({ typed }) =>
        (await act("focus goals", { goals: [`${typed}\n`] })) && onSaved?.()
      }
    />
  )
}
