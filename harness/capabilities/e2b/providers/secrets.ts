const SECRET_FILE =
  /(^|\/)(\.env(\.(?!(example|sample|template|dist)$)[^/]*)?|\.(envrc|npmrc|pypirc|netrc|pgpass|git-credentials|mcp\.json)|id_(rsa|dsa|ecdsa|ed25519)|[^/]*\.(p12|pfx|jks|keystore|tfstate|tfvars))$|(^|\/)\.(ssh|aws|gnupg|kube)\//i
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----[^]{0,200}?[\w+/]{40}/

/** By its name, by a private key in it, or by one of the `known` values. */
export function isSecret(name: string, bytes: Buffer, known: readonly string[]): boolean {
  if (SECRET_FILE.test(name) || known.some((value) => bytes.includes(value))) return true
  return bytes.includes('PRIVATE KEY') && PRIVATE_KEY.test(bytes.toString('latin1'))
}
