// Drives a server with an official TypeScript SDK, found through NODE_PATH.
// The job and the report are those of support/sdks.py.
"use strict";

const fs = require("node:fs");

function load(era) {
  if (era === "legacy")
    return {
      ...require("@modelcontextprotocol/sdk/client/index.js"),
      ...require("@modelcontextprotocol/sdk/client/stdio.js"),
      ...require("@modelcontextprotocol/sdk/client/streamableHttp.js"),
      options: {},
    };
  return {
    ...require("@modelcontextprotocol/client"),
    ...require("@modelcontextprotocol/client/stdio"),
    options: { versionNegotiation: { mode: "auto" } },
  };
}

async function main() {
  const job = JSON.parse(fs.readFileSync(0, "utf8"));
  const { Client, StdioClientTransport, StreamableHTTPClientTransport, options } = load(job.era);
  const [command, ...args] = job.command;
  const web = command.startsWith("http:");
  const transport = web
    ? new StreamableHTTPClientTransport(new URL(command))
    : new StdioClientTransport({ command, args, env: process.env });
  const client = new Client({ name: "interop", version: "1" }, options);
  const report = { results: [] };

  // The older SDK tells only its transport which revision was agreed.
  if (job.era === "legacy" && !web)
    transport.setProtocolVersion = (version) => (report.version = version);
  client.onerror = (error) => {
    console.error(error);
    process.exitCode = 1;
  };
  await client.connect(transport);
  try {
    report.version ??= transport.protocolVersion ?? client.getNegotiatedProtocolVersion();
    report.tools = (await client.listTools()).tools;
    for (const call of job.calls) report.results.push(await client.callTool(call));
  } finally {
    client.onerror = undefined;
    await client.close();
  }
  console.log(JSON.stringify(report));
}

main();
