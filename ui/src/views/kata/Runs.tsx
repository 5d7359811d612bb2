import { useCommand } from "../../api"
import { Ago, Badge, Code, counted, Loaded } from "../../kit"
import { Arguments } from "./Flow"

interface Run {
  id: number
  at: number
  seconds: number
  requests_saved: number
  stopped: { step: string; cause: string; reason: string } | null
  calls: {
    step: string
    tool: string
    args: Record<string, unknown>
    ok: boolean
    result: string | null
  }[]
}

export function Runs({ name }: { name: string }) {
  return (
    <Loaded query={useCommand<{ runs: Run[] }>("kata runs", { name })}>
      {({ runs }) =>
        runs.length ? (
          runs.map((run) => <Trace key={run.id} {...run} />)
        ) : (
          <p className="muted">No run yet.</p>
        )
      }
    </Loaded>
  )
}

function Trace({ at, seconds, requests_saved, stopped, calls }: Run) {
  return (
    <details>
      <summary>
        <Badge tone={stopped ? "warn" : "good"}>
          {stopped ? `${stopped.cause} at ${stopped.step}` : "completed"}
        </Badge>{" "}
        <Ago time={at} />, {seconds.toFixed(1)} s, saved{" "}
        {counted(Math.max(requests_saved, 0), "request")}
      </summary>
      <ol className="stack">
        {calls.map(({ step, tool, args, ok, result }, index) => (
          <li key={index} className="part stack close">
            <b className={ok ? "" : "bad toned"}>{`${step}: ${tool}${ok ? "" : " failed"}`}</b>
            <Arguments args={args} />
            {result && <Code>{result}</Code>}
          </li>
        ))}
        {stopped && <li className="notice warn">{stopped.reason}</li>}
      </ol>
    </details>
  )
}
