// Loaded into a host under test, which has --expose-gc. On SIGUSR2 it writes down what the process holds.
import { readdirSync, renameSync, writeFileSync } from 'node:fs'

process.on('SIGUSR2', () => {
  globalThis.gc()
  const { heapUsed, external, rss } = process.memoryUsage()
  const count = (name) => readdirSync(`/proc/self/${name}`).length
  const [heapKb, rssKb] = [(heapUsed + external) >> 10, rss >> 10]
  const handles = process.getActiveResourcesInfo().length
  writeFileSync(
    `${process.env.GAUGE}.new`,
    JSON.stringify({ heapKb, rssKb, handles, files: count('fd'), threads: count('task') }),
  )
  renameSync(`${process.env.GAUGE}.new`, process.env.GAUGE)
})
