name: hermes-suite
version: 0.1.0
description: Trust your agent with real work. Traces each number in an answer to a query.
author: Hermes Suite contributors
license: MIT
requires_hermes: ">=0.19"
provides_tools:
  - data_open
  - data_query
  - data_analyze
provides_hooks:
  - pre_llm_call
  - pre_tool_call
  - transform_llm_output
  - pre_gateway_dispatch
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
