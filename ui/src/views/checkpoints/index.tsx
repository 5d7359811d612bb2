import { useState } from "react"
import { useAct, useCommand } from "../../api"
import { Button, Choice, clock, day, Empty, Entry, List, Loaded, Split } from "../../kit"
import { Changed } from "../changes"
import type { View } from "../view"
import { Detail, useUndo } from "./Detail"
import { type Logged, who } from "./log"

const PAGE = 25
const KINDS = [
  ["", "Everything"],
  ["memories", "Memory"],
  ["skills", "Skills"],
  ["soul", "Soul"],
  ["config", "Config"],
  ["cron", "Cron"],
] as const

function Checkpoints() {
  const [kind, setKind] = useState("")
  const [text, setText] = useState("")
  const [last, setLast] = useState(PAGE)
  const [open, setOpen] = useState<string>()
  // `stored`, since a checkpoint taken from here could claim what a running tool has just done.
  const given = { paths: kind ? [kind] : [], text, last, stored: true }
  const query = useCommand<{ log: Logged[] }>("checkpoints log", given, {
    keep: last > PAGE,
    once: Boolean(text),
  })
  const log = query.data?.log ?? []
  const opened = log.find(({ id }) => id === open)
  const shown = opened ?? log[0]
  return (
    <Split
      open={opened?.id}
      onClose={() => setOpen(undefined)}
      detail={shown && <Detail key={shown.id} entry={shown} onPinned={query.reload} />}
    >
      <Commands />
      <div className="row">
        <Choice label="What to show" value={kind} options={KINDS} onChange={setKind} />
        <Entry search label="Search" verb="Find" onSubmit={setText} />
      </div>
      <Loaded query={query}>
        {() =>
          log.length ? (
            <List
              label="Changes"
              items={log}
              id={({ id }) => id}
              group={({ time }) => day(time)}
              current={shown?.id}
              onOpen={setOpen}
            >
              {(entry) => <Summary entry={entry} />}
            </List>
          ) : (
            <Empty title={kind || text ? "No such change is on record" : "No changes yet"}>
              <p>Each change to the agent's memory and skills shows here, with the way back.</p>
            </Empty>
          )
        }
      </Loaded>
      {log.length >= last && (
        <div className="row">
          <Button onClick={() => setLast(last * 2)}>Show older</Button>
        </div>
      )}
    </Split>
  )
}

function Commands() {
  const act = useAct()
  const done = (result: { new: boolean; warnings: string[] }) =>
    [
      result.new ? "Checkpoint taken." : "Nothing has changed since the last one.",
      ...result.warnings,
    ].join("\n")
  return (
    <div className="row">
      <Button onClick={() => act("checkpoints create", {}, { done })}>Checkpoint now</Button>
      <Button onClick={useUndo()}>Undo last restore</Button>
    </div>
  )
}

function Summary({ entry }: { entry: Logged }) {
  const [first, ...others] = entry.changes
  const [went, came] = [first?.removed?.[0], first?.added?.[0]]
  return (
    <>
      <span className="row spread single">
        <b>{who(entry)}</b>
        <span className="muted small unbroken">{clock(entry.time)}</span>
      </span>
      <span>
        {first && <Changed {...first} />}
        {others.length > 0 && <span className="muted"> and {others.length} more</span>}
      </span>
      {(went ?? came) && <span className="clipped muted">{went ? `− ${went}` : `+ ${came}`}</span>}
    </>
  )
}

export const checkpoints: View = { name: "checkpoints", title: "Checkpoints", Body: Checkpoints }
