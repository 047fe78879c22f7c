import type { Feature } from '../../app/feature.ts'
import { GoalView } from './goal.tsx'
import { Schedules } from './schedules.tsx'
import { Todos } from './todos.tsx'
import './agenda.css'

export default { order: 60, rightPanel: [GoalView, Todos, Schedules] } satisfies Feature
