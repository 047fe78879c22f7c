/** Joins arguments so that the C runtime and CommandLineToArgvW split them again unchanged. */
export function commandLine(argv: readonly string[]): string {
  const quote = (argument: string): string => `"${argument.replace(/(\\*)"/g, '$1$1\\"').replace(/(\\+)$/, '$1$1')}"`
  return argv.map((argument) => (/^[^\s"]+$/.test(argument) ? argument : quote(argument))).join(' ')
}
