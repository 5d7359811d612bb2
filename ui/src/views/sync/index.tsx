import { useAct, useCommand } from "../../api"
import {
  Ago,
  Badge,
  Button,
  Code,
  counted,
  Empty,
  Facts,
  Failure,
  Loaded,
  Section,
} from "../../kit"
import type { Change } from "../changes"
import type { View } from "../view"
import { Conflicts, Held, type HeldChange } from "./Decisions"
import { Moving } from "./Moving"

interface Status {
  url?: string
  last_success?: number
  failure?: string
  automatic: boolean
  waiting_for?: string[]
  devices: { id: string; name: string; sent: number; this: boolean }[]
  held: HeldChange[]
  conflicts: { path: string }[]
}

interface Synced {
  incoming: Change[]
  outgoing: Change[]
  notes: string[]
}

function Sync() {
  return (
    <Loaded query={useCommand<Status>("sync status")}>
      {(status) =>
        status.url ? (
          <>
            <Remote {...status} />
            <Conflicts />
            <Held changes={status.held} />
            {/* Asked again after each sync and each decision. */}
            <Moving key={JSON.stringify([status.last_success, status.held, status.conflicts])} />
            {status.devices.length > 0 && <Devices {...status} />}
          </>
        ) : (
          <Empty title="Sync is not set up">
            <p>
              Keep the agent the same on every machine, through a folder, S3 or git. Setting it up
              asks for a passphrase, so it is done in a terminal.
            </p>
            <Code>hermes suite sync init ~/Dropbox/hermes</Code>
          </Empty>
        )
      }
    </Loaded>
  )
}

function Remote({ url, last_success, failure, automatic, waiting_for = [] }: Status) {
  const act = useAct()
  const done = ({ incoming, outgoing, notes }: Synced) =>
    [`Sent ${counted(outgoing.length, "change")}, and took ${incoming.length}.`, ...notes].join(
      "\n",
    )
  const undo = () => act("sync undo", {}, { verb: "Undo", done: "The last sync is undone here." })
  return (
    <Section
      title="Remote"
      aside={
        <>
          <Button primary onClick={() => act("sync now", {}, { verb: "Sync", done })}>
            Sync now
          </Button>
          <Button onClick={undo}>Undo last sync</Button>
        </>
      }
    >
      {failure && <Failure message={`The last try failed. ${failure}`} />}
      <Facts
        of={{
          Address: <code>{url}</code>,
          "Last success": last_success ? <Ago time={last_success} /> : "never",
          Automatic: automatic ? "on" : "off",
          "On their way": waiting_for.length > 0 && `files of ${waiting_for.join(", ")}`,
        }}
      />
    </Section>
  )
}

function Devices({ devices }: Status) {
  return (
    <Section title="Devices">
      <ul className="cards">
        {devices.map((device) => (
          <li key={device.id} className="card stack close">
            <span className="row spread">
              <b>{device.name}</b>
              {device.this && <Badge tone="busy">this device</Badge>}
            </span>
            <span className="muted">
              <code>{device.id}</code>, last sent <Ago time={device.sent} />
            </span>
          </li>
        ))}
      </ul>
    </Section>
  )
}

export const sync: View = { name: "sync", title: "Sync", Body: Sync }
