import { useEffect, useState } from "react"
import { useCommand } from "../../api"
import { clock, Loaded, sentence } from "../../kit"
import { type Happening, look, type Plan, titleOf } from "./plan"

const useHistory = (given: object, once = false) =>
  useCommand<{ history: Happening[] }>("canvas history", { ...given }, { once })

const WHO: Record<string, string> = {
  agent: "the agent ",
  user: "the user ",
  unknown: "someone ",
  background: "a background process ",
}

function told(plan: Plan, { who, box, text }: Happening) {
  const what = text.startsWith("`") ? text : (WHO[who] ?? "") + text
  return box ? `${titleOf(plan, box)}${who in WHO ? ":" : ""} ${what}` : sentence(what)
}

export function History({ plan, box }: { plan: Plan; box?: string }) {
  return (
    <Loaded query={useHistory({ plan: plan.plan, box })}>
      {({ history }) => (
        <ol className="log" aria-label="History">
          {history.toReversed().map((entry, index) => (
            <li key={index}>
              <span className="muted">{clock(entry.at)}</span>
              <span
                className={
                  entry.who === "suite" && entry.state ? `toned ${look(entry.state).tone}` : ""
                }
              >
                {told(plan, entry)}
              </span>
            </li>
          ))}
          {history.length === 0 && <li className="muted">Nothing yet.</li>}
        </ol>
      )}
    </Loaded>
  )
}

/** A slider through the history, which tells what state each box had then. */
export function Replay({
  plan,
  onChange,
}: {
  plan: Plan
  onChange(states: Map<string, string>): void
}) {
  const query = useHistory({ plan: plan.plan, last: 2000 }, true)
  const [at, setAt] = useState(0)
  const history = query.data?.history
  const now = history?.[at]

  useEffect(() => {
    const changes = history?.slice(0, at + 1).filter(({ state }) => state)
    onChange(new Map(changes?.map(({ box, state }) => [box, state])))
  }, [history, at, onChange])

  return (
    <Loaded query={query}>
      {({ history }) => (
        <div className="stack close">
          <input
            type="range"
            aria-label="Moment"
            aria-valuetext={now && told(plan, now)}
            max={history.length - 1}
            value={at}
            onChange={(event) => setAt(event.target.valueAsNumber)}
          />
          <p className="clipped muted">{now && `${clock(now.at)} ${told(plan, now)}`}</p>
        </div>
      )}
    </Loaded>
  )
}
