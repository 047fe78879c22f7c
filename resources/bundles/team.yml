- { id: subagents, plugin: subagents }
- { id: subagent-providers, plugin: subagent-providers }
- { id: todos, plugin: todos }
- { id: goals, plugin: goals }
- { id: schedules, plugin: schedules }
- { id: questions, plugin: questions }
- id: plan
  plugin: plan
  config:
    allow:
      [
        ask,
        bash,
        goal,
        job,
        plan,
        ralph,
        run_code,
        run_program,
        schedule,
        subagent,
        subagent_control,
        todo,
        use_tool,
        workflow,
      ]
