openapi: 3.0.3
info:
  title: Skerry
  version: "1"
  description: >-
    Hosts rigid-body worlds. docs/server.md explains the API and the stream's frames. Scenes, shapes, bodies and joints
    have the keys of docs/scene-format.md, whose JSON Schema `skerry scene --schema` prints.
  license: {name: MIT}
servers:
  - url: ..
    description: Relative to this file at /v1/openapi.yaml, so that it holds under any prefix
security:
  - token: []
  - {}

paths:
  /v1/worlds:
    get:
      operationId: listWorlds
      summary: List the worlds, oldest first and without their hashes
      responses:
        "200":
          description: The worlds
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [worlds]
                properties:
                  worlds: {type: array, items: {$ref: "#/components/schemas/World"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createWorld
      summary: Create a paused world from a scene, a snapshot or a built-in scene
      parameters:
        - {name: name, in: query, description: A label for people, schema: {type: string, maxLength: 256}}
        - {name: scene, in: query, description: "A built-in scene, in place of a body", schema: {type: string}}
        - {name: scale, in: query, description: Of a built-in scene, schema: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 10, default: 1}}
        - {name: temporary, in: query, description: Delete it after a minute without a request or a stream, schema: {type: boolean, default: false}}
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [version], description: A scene that names no file. A robot is given as text}
          application/octet-stream:
            schema: {type: string, format: binary, description: A snapshot}
      responses:
        "201":
          description: The new world
          headers:
            Location: {required: true, schema: {type: string}}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/World"}
        default: {$ref: "#/components/responses/Error"}

  /v1/worlds/{id}:
    parameters: [{$ref: "#/components/parameters/World"}]
    get:
      operationId: getWorld
      summary: Read a world's status and hash
      responses:
        "200": {$ref: "#/components/responses/World"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteWorld
      summary: Remove a world
      responses:
        "204": {description: It is gone}
        default: {$ref: "#/components/responses/Error"}

  /v1/worlds/{id}/step:
    parameters: [{$ref: "#/components/parameters/World"}]
    post:
      operationId: step
      summary: Apply edits, take some ticks of a paused world, and read it, all or none
      description: With no steps the world may be running. A stream takes the same requests as messages.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [steps]
              properties:
                steps: {type: integer, minimum: 0}
                temporary: {type: boolean, description: "Only over a stream: the joints that the edits add are removed when it ends"}
                shapes: {$ref: "#/components/schemas/Shapes"}
                edits: {type: array, items: {$ref: "#/components/schemas/Edit"}}
                bodies: {$ref: "#/components/schemas/Choice"}
                characters: {$ref: "#/components/schemas/Choice"}
                vehicles: {$ref: "#/components/schemas/Choice"}
                joints: {type: array, items: {$ref: "#/components/schemas/Reference"}}
                contacts: {type: array, description: The bodies whose contacts to read, items: {$ref: "#/components/schemas/BodyChoice"}}
                robots: {type: boolean}
                queries: {type: array, items: {$ref: "#/components/schemas/Query"}}
      responses:
        "200":
          description: What `skerry run --json` prints if the request has only steps, and otherwise what it chose to read
          content:
            application/json:
              schema:
                oneOf: [{$ref: "#/components/schemas/Result"}, {$ref: "#/components/schemas/Readings"}]
        default: {$ref: "#/components/responses/Error"}

  /v1/worlds/{id}/run:
    parameters: [{$ref: "#/components/parameters/World"}]
    post:
      operationId: run
      summary: Tick in real time
      responses:
        "200": {$ref: "#/components/responses/World"}
        default: {$ref: "#/components/responses/Error"}

  /v1/worlds/{id}/pause:
    parameters: [{$ref: "#/components/parameters/World"}]
    post:
      operationId: pause
      summary: Stop ticking in real time
      responses:
        "200": {$ref: "#/components/responses/World"}
        default: {$ref: "#/components/responses/Error"}

  /v1/worlds/{id}/reset:
    parameters: [{$ref: "#/components/parameters/World"}]
    post:
      operationId: reset
      summary: Pause a world, and take it back to how it was created
      responses:
        "200": {$ref: "#/components/responses/World"}
        default: {$ref: "#/components/responses/Error"}

  /v1/worlds/{id}/edits:
    parameters: [{$ref: "#/components/parameters/World"}]
    post:
      operationId: edit
      summary: Apply a batch of edits between two ticks, whole or not at all
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [edits]
              properties:
                shapes: {$ref: "#/components/schemas/Shapes"}
                edits: {type: array, items: {$ref: "#/components/schemas/Edit"}}
      responses:
        "200":
          description: The ticks taken before the batch, and the handles of what it added
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [tick, bodies, joints]
                properties:
                  tick: {$ref: "#/components/schemas/Count"}
                  bodies: {type: array, items: {$ref: "#/components/schemas/Handle"}}
                  joints: {type: array, items: {$ref: "#/components/schemas/Handle"}}
        default: {$ref: "#/components/responses/Error"}

  /v1/worlds/{id}/rays:
    parameters: [{$ref: "#/components/parameters/World"}]
    post:
      operationId: castRays
      summary: Find the closest hit of each ray, all at one tick
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [rays]
              properties:
                rays:
                  type: array
                  items:
                    type: object
                    additionalProperties: false
                    required: [from, to]
                    properties:
                      from: {$ref: "#/components/schemas/Vector"}
                      to: {$ref: "#/components/schemas/Vector"}
                mask: {type: integer, format: int64, minimum: 0, maximum: 4294967295, description: The groups to see; 0 means all}
                sensors: {type: boolean, description: See sensors too}
                ignore: {type: array, maxItems: 256, items: {$ref: "#/components/schemas/Handle"}}
      responses:
        "200":
          description: A hit or null for each ray
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [tick, hits]
                properties:
                  tick: {$ref: "#/components/schemas/Count"}
                  hits: {type: array, items: {$ref: "#/components/schemas/Hit"}}
        default: {$ref: "#/components/responses/Error"}

  /v1/worlds/{id}/bodies/{body}:
    parameters:
      - {$ref: "#/components/parameters/World"}
      - {name: body, in: path, required: true, description: "A handle, or else a name, which may have slashes", schema: {type: string}}
    get:
      operationId: getBody
      summary: Read one body's state and contacts
      parameters:
        - name: with
          in: query
          description: More to read, each of which takes a pass over the world
          explode: false
          schema: {type: array, items: {type: string, enum: [island, joints]}}
      responses:
        "200":
          description: The body, or the first of that name
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: "#/components/schemas/BodyState"}
                  - required: [tick, mass, user, contacts]
                    properties:
                      tick: {$ref: "#/components/schemas/Count"}
                      mass: {type: number, description: 0 unless it is dynamic}
                      user: {type: string, pattern: '^\d+$'}
                      contacts: {type: array, items: {$ref: "#/components/schemas/Contact"}}
                      character: {$ref: "#/components/schemas/CharacterState"}
                      vehicle: {$ref: "#/components/schemas/VehicleState"}
                      island:
                        type: object
                        description: The bodies that it was solved with in the last tick, if it is dynamic and awake
                        additionalProperties: false
                        required: [first, bodies]
                        properties:
                          first: {$ref: "#/components/schemas/Handle"}
                          bodies: {$ref: "#/components/schemas/Count"}
                      joints:
                        type: array
                        items:
                          type: object
                          additionalProperties: false
                          required: [joint, state]
                          properties:
                            joint: {type: object, required: [id, type, a, b], description: As in the contents}
                            state: {$ref: "#/components/schemas/JointState"}
        default: {$ref: "#/components/responses/Error"}

  /v1/worlds/{id}/contents:
    parameters: [{$ref: "#/components/parameters/World"}]
    get:
      operationId: getContents
      summary: Read the bodies, joints, robots, characters, vehicles and shapes as they are now, with their handles
      responses:
        "200":
          description: The contents, in the order in which they were added
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [tick, revision, gravity, bodies, joints, robots, characters, vehicles, shapes]
                properties:
                  tick: {$ref: "#/components/schemas/Count"}
                  revision: {$ref: "#/components/schemas/Count"}
                  gravity: {$ref: "#/components/schemas/Vector"}
                  bodies:
                    type: array
                    items: {type: object, required: [id, shape], properties: {id: {$ref: "#/components/schemas/Handle"}}}
                  joints:
                    type: array
                    items: {type: object, required: [id, type, a, b], properties: {id: {$ref: "#/components/schemas/Handle"}}}
                  robots: {type: array, items: {$ref: "#/components/schemas/Robot"}}
                  characters:
                    type: array
                    description: As in a scene, each with the handle of its body
                    items: {type: object, required: [id], properties: {id: {$ref: "#/components/schemas/Handle"}}}
                  vehicles:
                    type: array
                    description: As in a scene, each with the handle of its chassis
                    items:
                      type: object
                      required: [id, chassis, wheels]
                      properties: {id: {$ref: "#/components/schemas/Handle"}, chassis: {$ref: "#/components/schemas/Handle"}}
                  shapes: {$ref: "#/components/schemas/Shapes"}
        default: {$ref: "#/components/responses/Error"}

  /v1/worlds/{id}/snapshot:
    parameters: [{$ref: "#/components/parameters/World"}]
    get:
      operationId: getSnapshot
      summary: Download a snapshot
      responses:
        "200": {$ref: "#/components/responses/File"}
        default: {$ref: "#/components/responses/Error"}

  /v1/worlds/{id}/stream:
    parameters: [{$ref: "#/components/parameters/World"}]
    get:
      operationId: stream
      summary: Follow events and the bodies that move, over a WebSocket
      description: A browser offers the subprotocols `skerry.v1` and `bearer.` followed by the token in unpadded base64url.
      parameters:
        - name: with
          in: query
          description: More sections for every frame
          explode: false
          schema: {type: array, items: {type: string, enum: [stats, islands, contacts, joints, wheels]}}
        - {name: frames, in: query, description: False sends only the answers to requests, schema: {type: boolean, default: true}}
      responses:
        "101": {description: "Binary frames follow, and a text message in answer to each request of a step that the client sends"}
        default: {$ref: "#/components/responses/Error"}

  /v1/fleet:
    post:
      operationId: stepFleet
      summary: Reset some worlds, drive and step the others, and read all their robots
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
              description: A FleetRequest on one line, and then each list that it sends, as a little-endian float64 for each coordinate
      responses:
        "200":
          description: >-
            A FleetAnswer on one line, and then as little-endian float64: the position of each coordinate, the speed of each,
            and 13 numbers for each robot's base and then for each body (position, rotation, linear and angular velocity)
          content:
            application/octet-stream: {schema: {type: string, format: binary}}
        default: {$ref: "#/components/responses/Error"}

  /v1/about:
    get:
      operationId: about
      summary: Read the server's limits, and the names of its built-in scenes and stages
      responses:
        "200":
          description: The server
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [simulationVersion, scenes, stages, limits]
                properties:
                  simulationVersion: {type: integer}
                  scenes: {type: array, items: {type: string}}
                  stages: {type: array, items: {type: string}}
                  limits: {type: object, description: By the code of the error that enforces each, additionalProperties: {type: integer, format: int64}}
        default: {$ref: "#/components/responses/Error"}

  /v1/openapi.yaml:
    get:
      operationId: getDescription
      summary: Read this description
      responses:
        "200":
          description: OpenAPI
          content:
            application/yaml: {schema: {type: object}}
        default: {$ref: "#/components/responses/Error"}

  /healthz:
    get:
      operationId: health
      summary: Check that the server answers
      security: []
      responses:
        "200":
          description: It does
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {type: string, enum: [ok]}}}
        default: {$ref: "#/components/responses/Error"}

  /metrics:
    get:
      operationId: metrics
      summary: Read metrics in Prometheus's text format
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Error"}

  /debug/pprof/:
    get:
      operationId: listProfiles
      summary: List the profiles
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Error"}

  /debug/pprof/{profile}:
    get:
      operationId: getProfile
      summary: Take a profile for `go tool pprof`, or a trace for `go tool trace`
      parameters:
        - {name: profile, in: path, required: true, schema: {type: string}}
        - {name: seconds, in: query, description: "For how long to record `profile` or `trace`; any other gives what it gains in that time", schema: {type: number, maximum: 300}}
        - {name: gc, in: query, description: Above 0 collects garbage before `heap` or `allocs`, schema: {type: integer}}
        - {name: debug, in: query, description: Any but 0 gives text, schema: {type: integer}}
      responses:
        "200":
          description: The profile
          content:
            application/octet-stream: {schema: {type: string, format: binary}}
            text/plain: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "The server's SKERRY_TOKEN, if it has one"}

  parameters:
    World: {name: id, in: path, required: true, schema: {type: string}}

  responses:
    World:
      description: The world's status
      content:
        application/json:
          schema: {$ref: "#/components/schemas/World"}
    File:
      description: A file
      content:
        application/octet-stream: {schema: {type: string, format: binary}}
    Text:
      description: Text
      content:
        text/plain: {schema: {type: string}}
    Error:
      description: >-
        The request has changed nothing. 400 malformed; 401 unauthorized; 403 forbidden; 404 notFound; 405 method;
        409 running, broken; 413 requestSize; 422 stale, unsupported, bodies, joints, contacts, geometry, steps, rays;
        429 worlds, memory, streams, busy; 500 internal; 503 stopping; 507 storage.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [code, error]
            properties:
              error: {type: string, description: One line for people}
              code:
                type: string
                enum: [malformed, unauthorized, forbidden, notFound, method, running, broken, requestSize, stale, unsupported,
                  bodies, joints, contacts, geometry, steps, rays, worlds, memory, streams, busy, internal, stopping, storage]

  schemas:
    Count: {type: integer, format: int64, minimum: 0}
    Hash: {type: string, pattern: "^[0-9a-f]{16}$"}
    Vector: {type: array, minItems: 3, maxItems: 3, items: {type: number}}
    Rotation: {type: array, minItems: 4, maxItems: 4, items: {type: number}, description: "[x, y, z, w]"}
    Handle: {type: string, pattern: '^\d+\.\d+$', description: The slot and generation of a body or joint, example: "12.1"}
    Reference:
      description: A handle, or the index of one of the bodies or joints that the batch has added so far
      oneOf: [{$ref: "#/components/schemas/Handle"}, {type: integer, minimum: 0}]
    BodyChoice:
      description: A handle, a name, or the index of one of the bodies that the request has added
      oneOf: [{type: string}, {type: integer, minimum: 0}]
    Choice:
      description: What to read. The default is all bodies, and no characters or vehicles. True is all, and false none
      oneOf: [{type: string, enum: [all, none, moved]}, {type: boolean}, {type: array, items: {$ref: "#/components/schemas/BodyChoice"}}]
    Ground: {type: string, nullable: true, pattern: '^\d+\.\d+$', description: "The handle of the body that it is on, or null in the air"}
    Controls:
      type: object
      description: Those that are left out are zero
      additionalProperties: false
      properties:
        steering: {type: number, description: rad to the left}
        drive: {type: number, description: N forwards}
        brake: {type: number, minimum: 0}
        handbrake: {type: number, minimum: 0}
        throttle: {type: number, minimum: -1, maximum: 1}
        gear: {type: integer}
        clutch: {type: number, minimum: 0, maximum: 1}
        turn: {type: number, minimum: -1, maximum: 1}
    Numbers: {type: array, items: {type: number}, description: "One for each of a robot's coordinates"}
    Pose:
      type: object
      required: [position, rotation]
      properties:
        position: {$ref: "#/components/schemas/Vector"}
        rotation: {$ref: "#/components/schemas/Rotation"}
    Motion:
      allOf:
        - {$ref: "#/components/schemas/Pose"}
        - required: [linearVelocity, angularVelocity]
          properties:
            linearVelocity: {$ref: "#/components/schemas/Vector"}
            angularVelocity: {$ref: "#/components/schemas/Vector"}
    Shapes:
      type: object
      description: Shapes by name, as in a scene. Later requests can use the names
      additionalProperties: {type: object, required: [type]}

    World:
      type: object
      additionalProperties: false
      required: [id, name, created, running, tick, timeStep, bodies, awakeBodies, joints, contacts]
      properties:
        id: {type: string}
        name: {type: string}
        created: {type: string, format: date-time}
        scene: {type: string, description: The built-in scene that it was made from}
        scale: {type: number, description: Of that scene}
        temporary: {type: boolean, description: It is deleted after a minute without a request or a stream}
        running: {type: boolean}
        opening: {type: boolean, description: "Only in the list: its journal is still being replayed, and its counts are not known yet"}
        tick: {$ref: "#/components/schemas/Count"}
        timeStep: {type: number}
        bodies: {$ref: "#/components/schemas/Count"}
        awakeBodies: {$ref: "#/components/schemas/Count"}
        joints: {$ref: "#/components/schemas/Count"}
        contacts: {$ref: "#/components/schemas/Count"}
        hash: {$ref: "#/components/schemas/Hash"}
        fault: {type: string, description: Why the server has stopped the world}
        warning: {type: string, description: "Why it may not be, or behave, as it was where it was saved"}

    Result:
      type: object
      additionalProperties: false
      required: [engine, steps, workers, kernel, hash, stepMs, bodies]
      properties:
        engine: {type: string, enum: [skerry]}
        steps: {$ref: "#/components/schemas/Count"}
        workers: {$ref: "#/components/schemas/Count"}
        kernel: {type: string}
        hash: {$ref: "#/components/schemas/Hash"}
        stepMs: {type: array, items: {type: number}}
        bodies:
          type: array
          description: In the order in which they were added
          items:
            type: object
            additionalProperties: false
            required: [position, rotation, linearVelocity, angularVelocity, asleep]
            properties:
              name: {type: string}
              position: {$ref: "#/components/schemas/Vector"}
              rotation: {$ref: "#/components/schemas/Rotation"}
              linearVelocity: {$ref: "#/components/schemas/Vector"}
              angularVelocity: {$ref: "#/components/schemas/Vector"}
              asleep: {type: boolean}
        characters:
          type: array
          description: If there are any. Bodies are given by their indices in this result, or -1
          items:
            allOf:
              - {$ref: "#/components/schemas/Pose"}
              - required: [body, velocity, stance, ground]
                properties:
                  body: {type: integer}
                  velocity: {$ref: "#/components/schemas/Vector"}
                  stance: {type: string, enum: [inAir, onGround, onSlope]}
                  ground: {type: integer}
        vehicles:
          type: array
          description: Likewise
          items:
            type: object
            additionalProperties: false
            required: [chassis, engineSpeed, gear, wheels]
            properties:
              chassis: {type: integer}
              engineSpeed: {type: number}
              gear: {type: integer}
              wheels:
                type: array
                items:
                  allOf:
                    - {$ref: "#/components/schemas/Pose"}
                    - required: [length, spin, load, skidding]
                      properties: {length: {type: number}, spin: {type: number}, load: {type: number}, skidding: {type: boolean}}
        links:
          type: array
          description: The frame of each link of each robot, if there are any robots
          items:
            type: object
            additionalProperties: false
            required: [robot, name, position, rotation]
            properties:
              robot: {type: string}
              name: {type: string}
              position: {$ref: "#/components/schemas/Vector"}
              rotation: {$ref: "#/components/schemas/Rotation"}

    Readings:
      type: object
      additionalProperties: false
      required: [steps, tick, hash, stepMs, bodies]
      properties:
        steps: {$ref: "#/components/schemas/Count"}
        tick: {$ref: "#/components/schemas/Count"}
        hash: {$ref: "#/components/schemas/Hash"}
        stepMs: {type: array, items: {type: number}}
        added:
          type: object
          additionalProperties: false
          required: [bodies, joints]
          properties:
            bodies: {type: array, items: {$ref: "#/components/schemas/Handle"}}
            joints: {type: array, items: {$ref: "#/components/schemas/Handle"}}
        bodies: {type: array, description: "With null for one in a list that does not exist", items: {$ref: "#/components/schemas/BodyState"}}
        joints: {type: array, description: Likewise, items: {$ref: "#/components/schemas/JointState"}}
        contacts: {type: array, items: {$ref: "#/components/schemas/Contact"}}
        robots:
          type: array
          description: Each one's base and joint coordinates, unless it has lost a joint
          items:
            allOf:
              - {$ref: "#/components/schemas/Motion"}
              - required: [name, positions, speeds]
                properties:
                  name: {type: string}
                  positions: {$ref: "#/components/schemas/Numbers"}
                  speeds: {$ref: "#/components/schemas/Numbers"}
        characters: {type: array, description: "With null for one in a list that is none", items: {$ref: "#/components/schemas/CharacterState"}}
        vehicles: {type: array, description: Likewise, items: {$ref: "#/components/schemas/VehicleState"}}
        queries:
          type: array
          description: The hits of each, nearest first
          items: {type: array, items: {oneOf: [{$ref: "#/components/schemas/Hit"}, {$ref: "#/components/schemas/BoundsHit"}]}}

    BodyState:
      type: object
      nullable: true
      required: [id, position, rotation, linearVelocity, angularVelocity, asleep]
      properties:
        id: {$ref: "#/components/schemas/Handle"}
        name: {type: string}
        position: {$ref: "#/components/schemas/Vector"}
        rotation: {$ref: "#/components/schemas/Rotation"}
        linearVelocity: {$ref: "#/components/schemas/Vector"}
        angularVelocity: {$ref: "#/components/schemas/Vector"}
        asleep: {type: boolean}

    CharacterState:
      type: object
      nullable: true
      additionalProperties: false
      required: [id, position, rotation, velocity, size, stance, ground, groundNormal, groundPoint, groundVelocity, crushed, crusher, contacts]
      properties:
        id: {$ref: "#/components/schemas/Handle"}
        name: {type: string}
        position: {$ref: "#/components/schemas/Vector"}
        rotation: {$ref: "#/components/schemas/Rotation"}
        velocity: {$ref: "#/components/schemas/Vector"}
        size: {$ref: "#/components/schemas/Size"}
        stance: {type: string, enum: [inAir, onGround, onSlope]}
        ground: {$ref: "#/components/schemas/Ground"}
        groundNormal: {$ref: "#/components/schemas/Vector"}
        groundPoint: {$ref: "#/components/schemas/Vector"}
        groundVelocity: {$ref: "#/components/schemas/Vector"}
        crushed: {type: number, description: m by which something that it cannot get away from overlaps it}
        crusher: {type: string, nullable: true, pattern: '^\d+\.\d+$', description: "The handle of that body if it is kinematic or static, or null"}
        contacts:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [body, child, triangle, material, point, normal, began]
            properties:
              body: {$ref: "#/components/schemas/Handle"}
              child: {type: integer}
              triangle: {type: integer}
              material: {type: integer}
              point: {$ref: "#/components/schemas/Vector"}
              normal: {$ref: "#/components/schemas/Vector"}
              began: {type: boolean}
    Size: {type: array, minItems: 2, maxItems: 2, items: {type: number}, description: "A character's radius and height, which are zero if it has a shape"}

    VehicleState:
      type: object
      nullable: true
      additionalProperties: false
      required: [id, controls, engineSpeed, gear, torque, wheels]
      properties:
        id: {$ref: "#/components/schemas/Handle"}
        name: {type: string, description: Of its chassis}
        controls: {$ref: "#/components/schemas/Controls"}
        engineSpeed: {type: number}
        gear: {type: integer}
        torque: {type: number, description: Through the clutch}
        wheels:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [position, rotation, length, spin, ground, point, normal, load, traction, slipRatio, slipAngle, skidding]
            properties:
              position: {$ref: "#/components/schemas/Vector"}
              rotation: {$ref: "#/components/schemas/Rotation"}
              length: {type: number, description: From its mount down to its centre}
              spin: {type: number}
              ground: {$ref: "#/components/schemas/Ground"}
              point: {$ref: "#/components/schemas/Vector"}
              normal: {$ref: "#/components/schemas/Vector"}
              load: {type: number}
              traction: {type: number}
              slipRatio: {type: number}
              slipAngle: {type: number}
              skidding: {type: boolean}

    JointState:
      type: object
      nullable: true
      additionalProperties: false
      required: [id, frameA, frameB, position, speed, force, torque]
      properties:
        id: {$ref: "#/components/schemas/Handle"}
        frameA: {$ref: "#/components/schemas/Pose"}
        frameB: {$ref: "#/components/schemas/Pose"}
        position: {type: array, minItems: 6, maxItems: 6, items: {type: number}, description: "Along X, Y and Z, and then about them"}
        speed: {type: array, minItems: 6, maxItems: 6, items: {type: number}}
        force: {$ref: "#/components/schemas/Vector"}
        torque: {$ref: "#/components/schemas/Vector"}

    Contact:
      type: object
      additionalProperties: false
      required: [a, b, normal, points, frictionImpulse]
      properties:
        a: {$ref: "#/components/schemas/ContactSide"}
        b: {$ref: "#/components/schemas/ContactSide"}
        normal: {$ref: "#/components/schemas/Vector"}
        frictionImpulse: {$ref: "#/components/schemas/Vector"}
        points:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [position, separation, impulse]
            properties:
              position: {$ref: "#/components/schemas/Vector"}
              separation: {type: number, description: Negative where the bodies overlap}
              impulse: {type: number, description: "Along the normal, which points from a to b, over the last tick"}
    ContactSide:
      type: object
      additionalProperties: false
      required: [body, child, triangle]
      properties:
        body: {$ref: "#/components/schemas/Handle"}
        child: {type: integer}
        triangle: {type: integer}

    Robot:
      type: object
      additionalProperties: false
      required: [name, coordinates, links, joints]
      properties:
        name: {type: string}
        coordinates: {$ref: "#/components/schemas/Count"}
        links:
          type: array
          description: Each with its pose in the frame of its body
          items:
            allOf: [{$ref: "#/components/schemas/Pose"}, {required: [name, body], properties: {name: {type: string}, body: {$ref: "#/components/schemas/Handle"}}}]
        joints:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, id, coordinate]
            properties:
              name: {type: string}
              id: {$ref: "#/components/schemas/Handle"}
              coordinate: {type: integer, description: The index of its first}
              maxForce: {type: number}
              maxSpeed: {type: number}
              mimics: {type: string, description: The name of the joint that it follows}

    FleetRequest:
      type: object
      additionalProperties: false
      required: [worlds, steps]
      properties:
        worlds: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
        steps: {type: integer, minimum: 0}
        reset: {type: array, description: "Indices of worlds that are reset, and neither driven nor stepped", items: {$ref: "#/components/schemas/Count"}}
        send: {type: array, uniqueItems: true, items: {type: string, enum: [targets, forces]}}
        bodies: {type: boolean, description: Read every body too}
    FleetAnswer:
      type: object
      additionalProperties: false
      required: [coordinates, robots, bodies, failures]
      properties:
        coordinates: {$ref: "#/components/schemas/Count"}
        robots: {$ref: "#/components/schemas/Count"}
        bodies: {$ref: "#/components/schemas/Count"}
        failures:
          type: array
          description: The worlds whose numbers mean nothing
          items:
            type: object
            additionalProperties: false
            required: [index, code, error]
            properties:
              index: {$ref: "#/components/schemas/Count"}
              code: {type: string}
              error: {type: string}

    Query:
      type: object
      description: >-
        A ray needs from and to; a cast shape, from and to; an overlap shape and position; closest shape, position and within;
        and bounds low and high.
      additionalProperties: false
      required: [type]
      properties:
        type: {type: string, enum: [ray, cast, overlap, closest, bounds]}
        shape: {type: string, description: The name of a solid shape}
        from: {$ref: "#/components/schemas/Vector"}
        to: {$ref: "#/components/schemas/Vector"}
        position: {$ref: "#/components/schemas/Vector"}
        rotation: {$ref: "#/components/schemas/Rotation"}
        within: {type: number}
        low: {$ref: "#/components/schemas/Vector"}
        high: {$ref: "#/components/schemas/Vector"}
        all: {type: boolean, description: "Every hit, as an overlap always gives, and not just the nearest"}
        mask: {type: integer, format: int64, minimum: 0, maximum: 4294967295}
        sensors: {type: boolean}
        ignore: {type: array, maxItems: 256, items: {$ref: "#/components/schemas/Handle"}}

    Hit:
      type: object
      nullable: true
      additionalProperties: false
      required: [body, child, triangle, material, distance, point, normal, friction]
      properties:
        body: {$ref: "#/components/schemas/Handle"}
        child: {type: integer, description: "Of a compound, or -1"}
        triangle: {type: integer, description: "Of a mesh or height field, or -1"}
        material: {type: integer, description: "Its place in the materials of the mesh or height field, or -1"}
        distance: {type: number}
        point: {$ref: "#/components/schemas/Vector"}
        normal: {$ref: "#/components/schemas/Vector"}
        friction: {type: number, description: "Of the child or triangle if it has a material, or else of the body"}
    BoundsHit:
      type: object
      additionalProperties: false
      required: [body]
      properties:
        body: {$ref: "#/components/schemas/Handle"}

    Edit:
      oneOf:
        - title: AddBody
          type: object
          additionalProperties: false
          required: [op, body]
          properties:
            op: {type: string, enum: [addBody]}
            body: {type: object, required: [shape], description: "As in a scene, with the name of a shape"}
        - title: UpdateBody
          type: object
          additionalProperties: false
          required: [op, id, body]
          properties:
            op: {type: string, enum: [updateBody]}
            id: {$ref: "#/components/schemas/Reference"}
            body: {type: object, description: The keys to change; null gives a key its default}
        - title: Remove
          type: object
          additionalProperties: false
          required: [op, id]
          properties:
            op: {type: string, enum: [removeBody, removeJoint, removeCharacter, removeVehicle]}
            id: {$ref: "#/components/schemas/Reference"}
        - title: SetTarget
          description: Has a kinematic body move to a pose during the next tick
          type: object
          additionalProperties: false
          required: [op, id]
          properties:
            op: {type: string, enum: [setTarget]}
            id: {$ref: "#/components/schemas/Reference"}
            position: {$ref: "#/components/schemas/Vector"}
            rotation: {$ref: "#/components/schemas/Rotation"}
        - title: Push
          description: In the world frame; the linear part acts at the point, or else at the centre of mass. A force lasts for one tick
          type: object
          additionalProperties: false
          required: [op, id]
          properties:
            op: {type: string, enum: [impulse, force]}
            id: {$ref: "#/components/schemas/Reference"}
            linear: {$ref: "#/components/schemas/Vector"}
            point: {$ref: "#/components/schemas/Vector"}
            angular: {$ref: "#/components/schemas/Vector"}
        - title: AddJoint
          type: object
          additionalProperties: false
          required: [op, joint]
          properties:
            op: {type: string, enum: [addJoint]}
            joint: {type: object, required: [type, a, b], description: "As in a scene, but a and b are references, or null for the world"}
        - title: UpdateJoint
          type: object
          additionalProperties: false
          required: [op, id, joint]
          properties:
            op: {type: string, enum: [updateJoint]}
            id: {$ref: "#/components/schemas/Reference"}
            joint: {type: object, description: "Any of limits, motor, servo, spring, force, armature, friction, freedoms and rotationServo; null removes one"}
        - title: AddRobot
          type: object
          additionalProperties: false
          required: [op, robot]
          properties:
            op: {type: string, enum: [addRobot]}
            robot: {type: object, required: [urdf], description: "As in a scene, with the batch's own shapes for its meshes"}
        - title: DriveRobot
          description: Stiffness and damping go together
          type: object
          additionalProperties: false
          required: [op, robot]
          properties:
            op: {type: string, enum: [driveRobot]}
            robot: {type: string}
            stiffness: {$ref: "#/components/schemas/Numbers"}
            damping: {$ref: "#/components/schemas/Numbers"}
            targets: {$ref: "#/components/schemas/Numbers"}
            forces: {$ref: "#/components/schemas/Numbers"}
        - title: ResetRobot
          description: A pose or position that is left out stays, and a speed becomes zero
          type: object
          additionalProperties: false
          required: [op, robot]
          properties:
            op: {type: string, enum: [resetRobot]}
            robot: {type: string}
            position: {$ref: "#/components/schemas/Vector"}
            rotation: {$ref: "#/components/schemas/Rotation"}
            linearVelocity: {$ref: "#/components/schemas/Vector"}
            angularVelocity: {$ref: "#/components/schemas/Vector"}
            positions: {$ref: "#/components/schemas/Numbers"}
            speeds: {$ref: "#/components/schemas/Numbers"}
        - title: RemoveRobot
          type: object
          additionalProperties: false
          required: [op, robot]
          properties:
            op: {type: string, enum: [removeRobot]}
            robot: {type: string}
        - title: AddCharacter
          description: Its body is its id, and is among those added unless it takes one over
          type: object
          additionalProperties: false
          required: [op, character]
          properties:
            op: {type: string, enum: [addCharacter]}
            character: {type: object, description: "As in a scene, but a body to take over is a reference"}
        - title: UpdateCharacter
          type: object
          additionalProperties: false
          required: [op, id, character]
          properties:
            op: {type: string, enum: [updateCharacter]}
            id: {$ref: "#/components/schemas/Reference"}
            character: {type: object, description: The keys to change; null gives a key its default}
        - title: DriveCharacter
          description: The keys apply in this order. A size for which there is no room changes nothing
          type: object
          additionalProperties: false
          required: [op, id]
          properties:
            op: {type: string, enum: [driveCharacter]}
            id: {$ref: "#/components/schemas/Reference"}
            position: {$ref: "#/components/schemas/Vector"}
            up: {$ref: "#/components/schemas/Vector"}
            size: {$ref: "#/components/schemas/Size"}
            facing: {$ref: "#/components/schemas/Vector"}
            velocity: {$ref: "#/components/schemas/Vector"}
            walk: {$ref: "#/components/schemas/Vector"}
            jump: {type: number, minimum: 0}
        - title: AddVehicle
          description: Its chassis is its id
          type: object
          additionalProperties: false
          required: [op, vehicle]
          properties:
            op: {type: string, enum: [addVehicle]}
            vehicle: {type: object, required: [chassis, wheels], description: "As in a scene, but the chassis is a reference"}
        - title: DriveVehicle
          type: object
          additionalProperties: false
          required: [op, id, controls]
          properties:
            op: {type: string, enum: [driveVehicle]}
            id: {$ref: "#/components/schemas/Reference"}
            controls: {$ref: "#/components/schemas/Controls"}
