import { useState } from "react"
import { useAct } from "../../api"
import { Button, Chart, Choice, counted, Empty, Loaded, Section } from "../../kit"
import type { View } from "../view"
import { Goals, GoalsForm } from "./Goals"
import { Messages } from "./Messages"
import { Queue } from "./Queue"
import { useReport, useStanding } from "./standing"

const WEEKS = Array.from({ length: 13 }, (_, back) => {
  const name = ["This week", "Last week"][back] ?? `${counted(back, "week")} ago`
  return [String(back), name] as const
})
const LONGEST_GLANCE = 24

function Focus() {
  return (
    <Loaded query={useStanding()}>
      {(standing) => (
        <>
          {standing.goals.length ? (
            <>
              <Goals {...standing} />
              <Week />
            </>
          ) : (
            <Empty title="What is this week for?">
              <p>Name one to five goals. You get a gentle note when you drift from them.</p>
              <GoalsForm goals={[]} />
            </Empty>
          )}
          <Queue schedule={standing.schedule} />
          <Messages goals={standing.goals} />
        </>
      )}
    </Loaded>
  )
}

function Week() {
  const act = useAct()
  const [back, setBack] = useState(0)
  const query = useReport(back)
  const save = () => act("focus report", { back }, { download: `focus-${query.data?.week}.png` })
  return (
    <Section
      title="Week"
      aside={
        <>
          <Choice label="Week" value={String(back)} options={WEEKS} onChange={(n) => setBack(+n)} />
          <Button onClick={save}>Save picture</Button>
        </>
      }
    >
      <Loaded query={query}>{({ chart }) => <Chart chart={chart} />}</Loaded>
    </Section>
  )
}

/** What you are on and the week's share on goal, with the whole week on hover. */
function Glance() {
  const now = useStanding().data?.now
  const week = useReport().data
  if (!week?.goals.length) return null
  const letters = [...(now && now.label !== "unsorted" ? now.sorted_as : "")]
  const on = letters.slice(0, LONGEST_GLANCE).join("") + (letters[LONGEST_GLANCE] ? "…" : "")
  const share = week.messages ? `${week.on_goal}% on goal` : counted(week.goals.length, "goal")
  const lines = week.goals.map(
    (goal) => `${goal.text}: ${goal.actual}% of ${goal.planned}% planned`,
  )
  return (
    <span
      className={now?.label === "detour" ? "waiting" : undefined}
      title={[...lines, `Detours: ${week.detour.actual}%`].join("\n")}
    >
      {on ? `${on} · ${share}` : share}
    </span>
  )
}

export const focus: View = { name: "focus", title: "Focus", Body: Focus, Glance }
