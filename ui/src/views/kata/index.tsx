import { useState } from "react"
import { useAct, useCommand } from "../../api"
import { Badge, Button, counted, Empty, List, Loaded, number, Split, Tiles } from "../../kit"
import type { View } from "../view"
import { Detail } from "./Detail"
import { EFFECTS, type Summary, toneOf } from "./kata"

const idOf = ({ id, name }: Summary) => id ?? name

function Katas() {
  const act = useAct()
  const [open, setOpen] = useState<string>()
  const query = useCommand<{ katas: Summary[]; proposals: Summary[] }>("kata list")
  const { katas = [], proposals = [] } = query.data ?? {}
  const all = [...proposals, ...katas]
  const opened = all.find((kata) => idOf(kata) === open)
  const shown = opened ?? all[0]
  const total = (key: keyof Summary["saved"]) =>
    number(katas.reduce((sum, { saved }) => sum + saved[key], 0))
  const done = (mined: { calls: number; proposals: Summary[] }) =>
    `Read ${counted(mined.calls, "tool call")}, and found ${counted(mined.proposals.length, "routine")}.`
  const mine = <Button onClick={() => act("kata mine", {}, { done })}>Look for routines</Button>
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
            <div className="row">{mine}</div>
          </Split>
        ) : (
          <Empty title="No routines yet">
            <p>
              When the agent has repeated the same tool calls in three conversations, they are
              proposed here, to be run as one call.
            </p>
            {mine}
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
