import { useState } from "react"
import { useAct, useCommand } from "../../api"
import { Ago, Badge, Button, Entry, Failure, Loaded, Section, Text, type Tone } from "../../kit"
import type { Item, Schedule } from "./standing"

const STATES: Record<Item["state"], [Tone, string]> = {
  needs_you: ["warn", "needs you"],
  parked: ["plain", "parked"],
  done: ["good", "done"],
  dropped: ["plain", "dropped"],
}
const CLOSED_SHOWN = 6

export function Queue({ schedule }: { schedule: Schedule | null }) {
  const act = useAct()
  const query = useCommand<{ items: Item[] }>("focus queue", { closed: true })
  const items = query.data?.items ?? []
  const those = (state: Item["state"]) => items.filter((item) => item.state === state)
  const latestDone = those("done").slice(-CLOSED_SHOWN).reverse()
  const toggle = () =>
    act("focus schedule", schedule ? { when: ["off"] } : {}, { verb: "Schedule" })
  return (
    <Section
      title="Queue"
      aside={<Button onClick={toggle}>{schedule ? "Stop weekly run" : "Run weekly"}</Button>}
    >
      <p className="muted">{inWords(schedule)}</p>
      {schedule?.failure && <Failure message={`The last run failed. ${schedule.failure}`} />}
      <Entry
        label="A side quest for later"
        verb="Park"
        onSubmit={(text) => act("focus park", { text: [text] })}
      />
      <Loaded query={query}>
        {() =>
          [...those("needs_you"), ...those("parked"), ...latestDone].map((item) => (
            <Parked key={item.id} {...item} />
          ))
        }
      </Loaded>
    </Section>
  )
}

function inWords(schedule: Schedule | null) {
  if (!schedule) return "Once a week, Hermes can research what is parked. It changes nothing."
  if (schedule.paused) return "The weekly run is paused in Hermes's cron."
  const to = schedule.deliver === "local" ? "" : `, and reports to ${schedule.deliver}`
  return `Runs ${schedule.when}, while Hermes's gateway is up${to}.`
}

function Parked({ id, at, text, state, note }: Item) {
  const act = useAct()
  const [whole, setWhole] = useState(false)
  const full = useCommand<Item>(whole && "focus show", { id }).data
  const [tone, name] = STATES[state]
  const undo = () => act("focus reopen", { id })
  const drop = () => act("focus done", { id, drop: true }, { done: "Dropped.", undo })
  return (
    <article className="card stack close" aria-label={text}>
      <Text>{text}</Text>
      {note && (
        <div className="muted">
          <Text>{full?.note ?? note}</Text>
        </div>
      )}
      <div className="row spread">
        <span className="row muted">
          <Badge tone={tone}>{name}</Badge>
          <Ago time={at} />
        </span>
        <span className="row">
          {note.endsWith("…") && (
            <Button quiet onClick={() => setWhole(!whole)}>
              {whole ? "Less" : "Read all"}
            </Button>
          )}
          {state !== "done" && (
            <>
              <Button onClick={() => act("focus done", { id })}>Done</Button>
              <Button onClick={drop}>Drop</Button>
            </>
          )}
        </span>
      </div>
    </article>
  )
}
