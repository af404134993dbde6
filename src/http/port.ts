/** Port 0 is valid: the operating system assigns a free port. */
export function isValidPort(port: number): boolean {
  return Number.isInteger(port) && port >= 0 && port <= 65_535;
}
