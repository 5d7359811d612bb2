import { useCommand } from "../../api"
import { Button, Card, Loaded, Section } from "../../kit"
import { type Change, Changed, Entries } from "../changes"

const MOST = 30

/** What a sync would do. It asks the remote, so it is not polled. */
export function Moving() {
  const query = useCommand<{ incoming: Change[]; outgoing: Change[] }>(
    "sync diff",
    {},
    { once: true },
  )
  return (
    <Section title="Next sync" aside={<Button onClick={query.reload}>Check again</Button>}>
      <Loaded query={query}>
        {({ incoming, outgoing }) => (
          <div className="cards filling">
            <Changes title="Incoming" changes={incoming} none="Nothing new on the remote." />
            <Changes title="Outgoing" changes={outgoing} none="Nothing new on this device." />
          </div>
        )}
      </Loaded>
    </Section>
  )
}

function Changes({ title, changes, none }: { title: string; changes: Change[]; none: string }) {
  return (
    <Card title={title}>
      {changes.length === 0 && <p className="muted">{none}</p>}
      {changes.slice(0, MOST).map((change) => (
        <div key={change.path} className="stack close">
          <Changed {...change} />
          <Entries of={change} />
        </div>
      ))}
      {changes.length > MOST && <p className="muted">And {changes.length - MOST} more.</p>}
    </Card>
  )
}
