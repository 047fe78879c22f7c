description: The harness and its API, for a program at the other end of `bridle rpc`.
extends: web
rows:
  # What needs a person is refused unless the program watches for requests.
  - { id: approvals-api, config: { waitForClient: false } }
  # A script must not take over other sessions when their schedules fall due.
  - { id: schedule-waker, disabled: true }
