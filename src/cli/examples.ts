/** `[description, arguments]` pairs by command name. The key "" is for the top-level help. */
export const HELP_EXAMPLES: Record<string, [string, string][]> = {
  "": [
    ["Generate a server in ./shop-mcp (shorthand for generate)", "shop.yaml"],
    ["Check the base URL and credentials", "doctor shop-mcp"],
    ["Add the server to a client", "connect claude-desktop shop-mcp"],
    ["Show a command's options and examples", "generate --help"],
  ],
  generate: [
    ["Generate from an OpenAPI description", "generate shop.yaml -o shop-mcp"],
    ["Generate from a database, with write access", "generate postgres://localhost/shop --access write"],
    ["Regenerate after the source or mcpgen.yaml has changed", "generate -o shop-mcp"],
  ],
  doctor: [
    ["Diagnose failing tool calls", "doctor shop-mcp"],
    ["Print JSON; the exit status is 1 if there are findings", "doctor shop-mcp --json"],
  ],
  connect: [
    ["Configure the client to start the server", "connect cursor shop-mcp"],
    ["Print the entry without writing it", "connect codex shop-mcp --print"],
    ["Connect to a running server", "connect vscode shop-mcp --url http://127.0.0.1:3000/mcp"],
  ],
  tools: [
    ["Preview the tools of a spec", "tools shop.yaml --access all"],
    ["Export a project's tools for function calling", "tools shop-mcp --format openai"],
  ],
  call: [
    ["Call a tool", `call shop-mcp get_item '{"item_id": "a1"}'`],
    ["Show the request instead of sending it", `call shop-mcp get_item '{"item_id": "a1"}' --dry-run`],
  ],
  serve: [
    ["Serve over stdio", "serve shop.yaml"],
    ["Serve over HTTP, at /mcp", "serve shop.yaml --http 3000"],
  ],
  diff: [
    ["Compare with the current source", "diff shop-mcp"],
    ["Compare with another version, for a pull request", "diff shop-mcp --against next.yaml --markdown"],
  ],
  review: [
    ["Review and edit the tools in a browser", "review shop-mcp --web"],
    ["Approve tools by name", "review shop-mcp --approve get_item search_items"],
    ["Fail if any tool is unapproved", "review shop-mcp --check"],
  ],
  eval: [["Fail if recall@5 is below 0.8", "eval shop-mcp cases.jsonl --min 0.8"]],
  pack: [["Build the packages of the approved tools", "pack shop-mcp -o release"]],
  completion: [
    ["Install for bash", "completion bash >> ~/.bashrc"],
    ["Install for zsh", "completion zsh >> ~/.zshrc"],
    ["Install for fish", "completion fish > ~/.config/fish/completions/mcpgen.fish"],
  ],
};
