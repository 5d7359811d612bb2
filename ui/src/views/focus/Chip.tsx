// Focus in Desktop's status bar: a few words, and the week behind a press on them.
import { useCommand } from "../../api"
import { Badge, counted, Loaded } from "../../kit"
import { coloursOf } from "./colours"
import { Dot, Shares } from "./Shares"
import { type Item, useReport, useStanding } from "./standing"

const PARKED_SHOWN = 4

/** What the conversation is on, if that is known. */
function useNow() {
  const { now, goals = [] } = useStanding().data ?? {}
  if (!now || now.label === "unsorted") return undefined
  return { ...now, colour: coloursOf(goals).get(now.label), astray: now.label === "detour" }
}

export function Glance() {
  const now = useNow()
  const week = useReport().data
  if (!week?.goals.length) return null
  return (
    <>
      {now && (
        <>
          <Dot colour={now.colour} />
          <bdi className={`now clipped ${now.astray ? "warn toned" : ""}`}>{now.sorted_as}</bdi>
          {" · "}
        </>
      )}
      {week.messages ? `${week.on_goal}% on goal` : counted(week.goals.length, "goal")}
    </>
  )
}

export function Peek() {
  const now = useNow()
  return (
    <>
      {now && (
        <p className="row single">
          <span className="muted unbroken">Now</span> <Dot colour={now.colour} />
          <b dir="auto">{now.astray && now.theme ? `A detour: ${now.theme}` : now.sorted_as}</b>
        </p>
      )}
      <h3>This week</h3>
      <Loaded query={useReport()}>{(week) => <Shares week={week} />}</Loaded>
      <Loaded query={useCommand<{ items: Item[] }>("focus queue")}>
        {({ items }) => <Parked items={items} />}
      </Loaded>
    </>
  )
}

function Parked({ items }: { items: Item[] }) {
  if (!items.length) return <p className="muted">Nothing is parked.</p>
  const needsYou = ({ state }: Item) => state === "needs_you"
  const shown = items.toSorted((a, b) => +needsYou(b) - +needsYou(a)).slice(0, PARKED_SHOWN)
  return (
    <section className="stack close" aria-label="Parked">
      <h3>Parked</h3>
      {shown.map((item) => (
        <p key={item.id} className="row spread single">
          <bdi className="clipped" title={item.text}>
            {item.text}
          </bdi>{" "}
          {needsYou(item) && <Badge tone="warn">needs you</Badge>}
        </p>
      ))}
      {items.length > shown.length && (
        <p className="muted">And {items.length - shown.length} more.</p>
      )}
    </section>
  )
}
