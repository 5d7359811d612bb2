// The tabs, in order. A new view is a folder, and its entry here.

import { audit } from "./audit"
import { canvas } from "./canvas"
import { checkpoints } from "./checkpoints"
import { claims } from "./claims"
import { data } from "./data"
import { decisions } from "./decisions"
import { focus } from "./focus"
import { habits } from "./habits"
import { home } from "./home"
import { kata } from "./kata"
import { sync } from "./sync"
import type { View } from "./view"

export const VIEWS: [View, ...View[]] = [
  home,
  claims,
  canvas,
  checkpoints,
  sync,
  data,
  kata,
  audit,
  focus,
  habits,
  decisions,
]
