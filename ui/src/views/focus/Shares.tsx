import type { CSSProperties } from "react"
import { coloursOf } from "./colours"
import type { Report } from "./standing"
import "./focus.css"

const OTHERS = { earlier: "Earlier goals", detour: "Detours", unsorted: "Unsorted" } as const

const marked = (colour?: string) => ({ "--mark": colour }) as CSSProperties

/** A goal's colour. What is no goal gets a ring. */
export function Dot({ colour }: { colour?: string }) {
  return <i className={colour ? "dot" : "dot none"} style={marked(colour)} />
}

/** Where the week went. Each bar is the actual share, and the line across it the planned one. */
export function Shares({ week }: { week: Report }) {
  const colours = coloursOf(week.goals)
  const others = (Object.keys(OTHERS) as (keyof typeof OTHERS)[])
    .filter((id) => id === "detour" || week[id].messages > 0)
    .map((id) => ({ id, text: OTHERS[id], actual: week[id].actual, planned: undefined }))
  return (
    <ul className="shares" aria-label="Shares of the week">
      {[...week.goals, ...others].map(({ id, text, actual, planned }) => (
        <li key={id} style={marked(colours.get(id))}>
          <p className="row single">
            <Dot colour={colours.get(id)} />
            <bdi className="clipped" title={text}>
              {text}
            </bdi>
          </p>
          <span className="track">
            <span style={{ width: `${actual}%` }} />
            {planned !== undefined && <b style={{ left: `calc(${planned}% - 2px)` }} />}
          </span>{" "}
          <span className="share">
            <b>{actual}%</b>
            {planned !== undefined && <span className="muted"> · plan {planned}%</span>}
          </span>
        </li>
      ))}
    </ul>
  )
}
