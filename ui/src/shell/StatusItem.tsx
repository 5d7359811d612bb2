import type { Client } from "../api/client"
import { VIEWS } from "../views"
import { Frame } from "./Frame"
import { useStatus } from "./status"

/** The inbox count, and a glance at each view that offers one. */
export function StatusItem({ client, onOpen }: { client: Client; onOpen(): void }) {
  return (
    <Frame client={client} className="in-desktop status-item">
      <button type="button" title="Open Suite" onClick={onOpen}>
        Suite
        <Glances />
      </button>
    </Frame>
  )
}

function Glances() {
  const { data, error } = useStatus()
  if (!data || error) return null
  const isOn = (name: string) => data.features.some((f) => f.name === name && f.on)
  return (
    <>
      {data.inbox > 0 && <span className="waiting">{data.inbox} waiting</span>}
      {VIEWS.map(({ name, Glance }) => Glance && isOn(name) && <Glance key={name} />)}
    </>
  )
}
