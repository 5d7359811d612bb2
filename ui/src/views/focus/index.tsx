import { useState } from "react"
import { useAct } from "../../api"
import { Button, Choice, counted, Empty, Loaded, Section, Tiles } from "../../kit"
import type { View } from "../view"
import { Glance, Peek } from "./Chip"
import { Goals, GoalsForm } from "./Goals"
import { Messages } from "./Messages"
import { Queue } from "./Queue"
import { Shares } from "./Shares"
import { useReport, useStanding } from "./standing"

const WEEKS = Array.from({ length: 13 }, (_, back) => {
  const name = ["This week", "Last week"][back] ?? `${counted(back, "week")} ago`
  return [String(back), name] as const
})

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
      <Loaded query={query}>
        {(week) => (
          <>
            <h3>{week.chart.title}</h3>
            <Tiles tiles={week.chart.tiles ?? []} />
            <Shares week={week} />
            <p className="muted small">{week.chart.caption}</p>
          </>
        )}
      </Loaded>
    </Section>
  )
}

export const focus: View = { name: "focus", title: "Focus", Body: Focus, Glance, Peek }
