// The type check copies this folder into build/, where it stands for the generated code.

export default class Worker {
  constructor(context: ExecutionContext, env: object);
  fetch(request: Request): Promise<Response>;
}

export class Job {
  constructor(state: DurableObjectState, env: object);
  fetch(request: Request): Promise<Response>;
  alarm(): Promise<void>;
}

export class Account extends Job {}
