// Runs in workerd as the Worker's whole network: whatever the address, the stand-in answers.

export default {
  fetch(request, env) {
    const relayed = new Request("http://stand-in/", request);
    relayed.headers.set("x-stand-in-url", request.url);
    return env.STAND_IN.fetch(relayed, { redirect: "manual" });
  },
};
