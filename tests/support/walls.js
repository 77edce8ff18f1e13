// Pages that stand in front of their content.

export const WALLS = {
  shell: {
    body: `<!doctype html><html><head><title>App</title></head><body>
      <noscript>You need to enable JavaScript to run this app.</noscript>
      <div id="root"></div><script src="/app.js"></script></body></html>`,
  },
  botCheck: {
    status: 403,
    body: `<!doctype html><html><head><title>Just a moment...</title></head><body><h1>Checking your browser</h1>
      <p>Verify you are human by completing the action below.</p><div id="challenge-form"></div></body></html>`,
  },
  login: {
    body: `<!doctype html><html><head><title>Sign in</title></head><body><h1>Sign in to continue</h1>
      <form method="post"><input name="email"><input type="password" name="password"><button>Sign in</button></form>
      <a href="/reset">Forgot your password?</a></body></html>`,
  },
  chineseBotCheck: {
    body: `<!doctype html><html><head><title>安全验证</title></head><body>
      <p>请完成安全验证，拖动滑块以继续访问。</p><script src="/captcha.js"></script></body></html>`,
  },
  russianBotCheck: {
    body: `<!doctype html><html><head><title>Вы не робот?</title></head><body>
      <p>Подтвердите, что вы не робот, чтобы продолжить.</p><form action="/checkcaptcha"></form></body></html>`,
  },
};
