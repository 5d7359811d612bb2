import { useCommand } from "../../api"
import { Button, Card, counted, Loaded, Section } from "../../kit"
import { type Change, Changed, Entries } from "../changes"
import type { HeldChange } from "./Decisions"

const MOST = 30

/** What a sync would do. It asks the remote, so it is not polled. */
export function Moving() {
  const query = useCommand<{ incoming: Change[]; outgoing: Change[]; held: HeldChange[] }>(
    "sync diff",
    {},
    { once: true },
  )
  return (
    <Section title="Next sync" aside={<Button onClick={query.reload}>Check again</Button>}>
      <Loaded query={query}>
        {({ incoming, outgoing, held }) => (
          <div className="cards filling">
            <Changes
              title="Incoming"
              changes={incoming}
              none="Nothing new on the remote."
              held={held.filter(({ direction }) => direction === "in").length}
            />
            <Changes
              title="Outgoing"
              changes={outgoing}
              none="Nothing new on this device."
              held={held.filter(({ direction }) => direction === "out").length}
            />
          </div>
        )}
      </Loaded>
    </Section>
  )
}

interface Props {
  title: string
  changes: Change[]
  none: string
  held: number
}

function Changes({ title, changes, none, held }: Props) {
  return (
    <Card title={title}>
      {changes.length + held === 0 && <p className="muted">{none}</p>}
      {changes.slice(0, MOST).map((change) => (
        <div key={change.path} className="stack close">
          <Changed {...change} />
          <Entries of={change} />
        </div>
      ))}
      {changes.length > MOST && <p className="muted">And {changes.length - MOST} more.</p>}
      {held > 0 && <p className="muted">{counted(held, "change")} held for you.</p>}
    </Card>
  )
}
