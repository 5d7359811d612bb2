// The dashboard's tab.
import { useEffect, useMemo, useState } from "react"
import { Client } from "../api/client"
import { App } from "../shell/App"

function connect(profile: string) {
  return new Client((path, body) =>
    window.__HERMES_PLUGIN_SDK__.fetchJSON(
      `/api/plugins/hermes-suite${path}?profile=${encodeURIComponent(profile)}`,
      body && {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(body),
      },
    ),
  )
}

/**
 * The host tells of its profile only in the address. After a click in the sidebar it mounts the
 * tab first and restores the address afterwards, so an immediate look would show the wrong one.
 */
function useProfile() {
  const [profile, setProfile] = useState<string>()
  useEffect(() => {
    const look = () => setProfile(new URLSearchParams(location.search).get("profile") ?? "")
    const timer = setInterval(look, 50)
    return () => clearInterval(timer)
  }, [])
  return profile
}

function Tab() {
  const profile = useProfile()
  const client = useMemo(() => profile !== undefined && connect(profile), [profile])
  return client && <App key={profile} client={client} host="dashboard" />
}

window.__HERMES_PLUGINS__.register("hermes-suite", Tab)
