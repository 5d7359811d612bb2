import { useState } from "react"
import { useAct, useCommand } from "../../api"
import { Badge, Button, counted, Empty, Entry, List, Loaded, number, Split, Tiles } from "../../kit"
import type { View } from "../view"
import { Detail } from "./Detail"
import { EFFECTS, type Summary, toneOf } from "./kata"

interface Mined {
  calls: number
  proposals: Summary[]
  declined: { name: string; steps: string; checks: { detail: string }[] }[]
}

const idOf = ({ id, name }: Summary) => id ?? name

function Katas() {
  const act = useAct()
  const [open, setOpen] = useState<string>()
  const [missed, setMissed] = useState<Mined["declined"]>([])
  const query = useCommand<{ katas: Summary[]; proposals: Summary[] }>("kata list")
  const { katas = [], proposals = [] } = query.data ?? {}
  const all = [...proposals, ...katas]
  const opened = all.find((kata) => idOf(kata) === open)
  const shown = opened ?? all[0]
  const total = (key: keyof Summary["saved"]) =>
    number(katas.reduce((sum, { saved }) => sum + saved[key], 0))
  const done = (mined: Mined) =>
    `Read ${counted(mined.calls, "tool call")}, and found ${counted(mined.proposals.length, "routine")}.`
  const mine = async () => setMissed((await act("kata mine", {}, { done }))?.declined ?? [])
  async function save(name: string) {
    const saved = await act<Summary>("kata save", { name }, { quiet: true })
    if (saved) setOpen(idOf(saved))
    return saved
  }
  const find = (
    <>
      <div className="row">
        <Button onClick={mine}>Look for routines</Button>
      </div>
      {missed.map(({ name, steps, checks }, index) => (
        <p key={index} className="muted small">
          <b>{`Not proposed: ${name}`}</b> {`(${steps}). ${checks[0]?.detail}`}
        </p>
      ))}
      <Entry label="A name for the agent's last work" verb="Save" onSubmit={save} />
    </>
  )
  return (
    <Loaded query={query}>
      {() =>
        shown ? (
          <Split
            open={opened && open}
            onClose={() => setOpen(undefined)}
            detail={<Detail key={idOf(shown)} name={idOf(shown)} onRenamed={setOpen} />}
          >
            {katas.length > 0 && (
              <Tiles
                tiles={[
                  { label: "Runs", value: total("runs") },
                  { label: "Requests saved", value: total("requests") },
                  { label: "Tokens saved", value: total("tokens") },
                ]}
              />
            )}
            <List
              label="Katas"
              items={all}
              id={idOf}
              group={({ id }) => (id ? "Proposed" : "Approved")}
              current={idOf(shown)}
              onOpen={setOpen}
            >
              {(kata) => <Line {...kata} />}
            </List>
            {find}
          </Split>
        ) : (
          <Empty title="No routines yet">
            <p>
              When the agent has repeated the same work in three conversations, it is proposed here,
              to be run as one call.
            </p>
            {find}
          </Empty>
        )
      }
    </Loaded>
  )
}

function Line({ id, name, state, tools, effect, expected, saved }: Summary) {
  const gain = id
    ? `would have saved ${counted(expected.requests ?? 0, "request")}`
    : `saved ${counted(saved.requests, "request")} in ${counted(saved.runs, "run")}`
  return (
    <>
      <span className="row spread">
        <b>{name}</b> <Badge tone={toneOf(state)}>{state}</Badge>
      </span>
      <code className="clipped">{tools.join(" → ")}</code>
      <span className="muted small">
        {EFFECTS[effect][1]} · {gain}
      </span>
    </>
  )
}

export const kata: View = { name: "kata", title: "Kata", Body: Katas }
