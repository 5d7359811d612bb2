import { useState } from "react"
import { Button, Empty, Loaded, Section, sentence } from "../../kit"
import { Decision, useInbox } from "../inbox"
import { useOpenView, type View } from "../view"
import { Features } from "./Features"
import { Jobs } from "./Jobs"

// Each preview is worked out afresh, which can take a while.
const AT_FIRST = 5

function Inbox() {
  const openView = useOpenView()
  const [all, setAll] = useState(false)
  return (
    <Section title="Inbox">
      <Loaded query={useInbox()}>
        {({ items }) => (
          <>
            {items.length === 0 && (
              <Empty title="Nothing is waiting for you">
                <p>What the agent proposes, and what a feature holds back, comes here first.</p>
              </Empty>
            )}
            {items.slice(0, all ? undefined : AT_FIRST).map((item) => (
              <Decision
                key={item.id}
                item={item}
                aside={
                  <Button quiet onClick={() => openView(item.feature)}>
                    {sentence(item.feature)} →
                  </Button>
                }
              />
            ))}
            {!all && items.length > AT_FIRST && (
              <div className="row">
                <Button onClick={() => setAll(true)}>Show {items.length - AT_FIRST} more</Button>
              </div>
            )}
          </>
        )}
      </Loaded>
    </Section>
  )
}

export const home: View = {
  name: "home",
  title: "Home",
  Body: () => (
    <>
      <Inbox />
      <Features />
      <Jobs />
    </>
  ),
}
