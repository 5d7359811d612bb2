import { useState } from "react"
import { useAct } from "../api"
import { Actions } from "../api/actions"
import type { Client } from "../api/client"
import { Boundary, Button, Empty, Failure, Loading, Tabs } from "../kit"
import { VIEWS } from "../views"
import { Navigation, type View } from "../views/view"
import { Frame } from "./Frame"
import { type Feature, useStatus } from "./status"

interface Props {
  client: Client
  host: "dashboard" | "desktop"
  /** One view, without the tabs. */
  only?: string
}

const LAST_VIEW = "hermes-suite.view"

export function App({ client, host, only }: Props) {
  return (
    <Frame client={client} className={`app in-${host}`}>
      <Actions>
        <Views only={only} />
      </Actions>
    </Frame>
  )
}

function Views({ only }: { only?: string }) {
  const status = useStatus()
  const [name, setName] = useState(only ?? sessionStorage.getItem(LAST_VIEW))
  const view = VIEWS.find((view) => view.name === name) ?? VIEWS[0]
  const feature = status.data?.features.find((feature) => feature.name === view.name)

  function open(name: string) {
    sessionStorage.setItem(LAST_VIEW, name)
    setName(name)
  }

  // Without the status, as when config.yaml is broken, a view may still work and mend that.
  const ready = status.data || status.error
  const body = (
    <Boundary key={view.name}>
      {status.error && <Failure message={status.error} retry={status.reload} />}
      {!ready ? (
        <Loading />
      ) : feature?.on === false ? (
        <Off {...{ view, feature }} />
      ) : (
        <view.Body />
      )}
    </Boundary>
  )
  if (only) return <div className="stack">{body}</div>
  const tabs = VIEWS.map(({ name, title }) => ({
    name,
    title,
    count: name === "home" ? status.data?.inbox : 0,
  }))
  return (
    <Navigation.Provider value={open}>
      <Tabs main label="Suite" tabs={tabs} current={view.name} onSelect={open}>
        {body}
      </Tabs>
    </Navigation.Provider>
  )
}

function Off({ view, feature }: { view: View; feature: Feature }) {
  const act = useAct()
  return (
    <Empty title={`${view.title} is off`}>
      <p>{feature.summary}</p>
      <Button primary onClick={() => act("on", { feature: feature.name })}>
        Turn on
      </Button>
    </Empty>
  )
}
