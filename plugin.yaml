name: hermes-suite
version: 0.1.0
description: Undo changes to the agent's memory and skills, sync them, and trace each number in an answer to a query.
author: Hermes Suite contributors
license: MIT
requires_hermes: ">=0.19"
provides_tools:
  - data_open
  - data_query
  - data_analyze
  - checkpoint
  - sync
  - canvas_draw
  - canvas_update
  - canvas_get
provides_hooks:
  - pre_llm_call
  - pre_tool_call
  - pre_verify
  - transform_llm_output
  - on_session_end
  - pre_gateway_dispatch
provides_middleware:
  - tool_execution
config_schema:
  owners:
    type: list
    default: []
    description: Chat accounts, as platform:user_id, whose direct messages count as the owner's.
  shared_folders:
    type: list
    default: []
    description: Folders that the agent may read while its terminal is a sandbox.
  data:
    type: bool
    default: true
    description: Query files with SQL, and trace each number in an answer.
  data_seconds:
    type: int
    default: 60
    description: How long one query may run.
  data_memory_mb:
    type: int
    default: 1000
    description: How much memory the query process may use.
  data_cache_mb:
    type: int
    default: 5000
    description: How much disk the typed copies of files may use.
  checkpoints:
    type: bool
    default: true
    description: Undo any change to the agent's memory and skills.
  checkpoints_size_mb:
    type: int
    default: 1000
    description: The size above which old checkpoints are dropped.
  checkpoints_history:
    type: bool
    default: true
    description: Store conversations too, once an hour.
  checkpoints_exclude:
    type: list
    default: []
    description: Names or paths, with wildcards, that are never stored or restored.
  sync:
    type: bool
    default: true
    description: Keep the agent the same on every machine, encrypted.
  sync_auto:
    type: bool
    default: false
    description: Sync in the background after a turn, at most once a minute.
  sync_backup:
    type: bool
    default: false
    description: Also send this device's checkpoints and conversations.
  sync_exclude:
    type: list
    default: []
    description: Names or paths, with wildcards, that this device neither sends nor takes.
  canvas:
    type: bool
    default: true
    description: Call a plan done only on evidence.
