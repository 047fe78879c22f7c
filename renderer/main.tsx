import './ui/base.css'
import { createRoot } from 'react-dom/client'
import { installFeatures, type Feature } from './app/feature.ts'
import { App } from './app/frame/app.tsx'
import { start } from './app/start.ts'

installFeatures(
  Object.values(import.meta.glob<Feature>('./features/*/index.{ts,tsx}', { eager: true, import: 'default' })),
)

const root = createRoot(document.getElementById('root')!)
root.render(<App />)
start().then(
  () => root.render(<App started />),
  (error: unknown) => root.render(<App error={error} />),
)
