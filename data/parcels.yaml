openapi: 3.1.0
info:
  title: Parcel delivery API
  version: '1.0'
  description: A made-up courier. Some descriptions are poor on purpose, to practise on.
servers:
- url: https://parcels.example/v1
paths:
  /orders/{orderId}/shipment-status:
    get:
      operationId: getOrderShipmentStatus
      tags: [Tracking]
      summary: Shipment status of an order that has not arrived
      description: Tracks a delayed package and tells the customer where it is now. Use it when they ask why the shipment has not reached them yet.
      parameters:
      - {name: orderId, in: path, required: true, schema: {type: string}, description: The order number}
      responses: {'200': {description: OK}}
  /orders/{orderId}/proof-of-delivery:
    get:
      operationId: getProofOfDelivery
      tags: [Tracking]
      summary: Get the signature of the recipient
      description: Shows who signed for a delivered package, with the photo taken at the door.
      parameters:
      - {name: orderId, in: path, required: true, schema: {type: string}, description: The order number}
      responses: {'200': {description: OK}}
  /shipments:
    post:
      operationId: createShipment
      tags: [Sending]
      summary: Send a new shipment
      description: Registers a package for sending and gives it a tracking number.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [recipient, address, weight]
              properties:
                recipient: {type: string}
                address: {type: string}
                weight: {type: number, description: In kilograms}
      responses: {'201': {description: Created}}
  /rates:
    get:
      operationId: getShippingRate
      tags: [Sending]
      summary: Quote a shipping price
      description: Works out what it costs to send a package, at home or abroad, from its weight and destination.
      parameters:
      - {name: origin, in: query, required: true, schema: {type: string}, description: The city of departure}
      - {name: destination, in: query, required: true, schema: {type: string}, description: The city of arrival}
      - {name: weight, in: query, required: true, schema: {type: number}, description: In kilograms}
      responses: {'200': {description: OK}}
  /pickups:
    post:
      operationId: schedulePickup
      tags: [Sending]
      summary: Book a courier pickup
      description: Sends a courier to collect a package from the sender's home or office.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [address, date]
              properties:
                address: {type: string}
                date: {type: string, description: 'The day, as YYYY-MM-DD'}
      responses: {'201': {description: Created}}
  /shipments/{shipmentId}/label:
    get:
      operationId: getLabel
      tags: [Sending]
      summary: Get label
      parameters:
      - {name: shipmentId, in: path, required: true, schema: {type: string}}
      responses: {'200': {description: OK}}
  /orders/{orderId}:
    delete:
      operationId: cancelOrder
      tags: [Orders]
      summary: Cancel an order
      description: Stops an order that the customer no longer wants, before it is dispatched.
      parameters:
      - {name: orderId, in: path, required: true, schema: {type: string}, description: The order number}
      responses: {'200': {description: OK}}
  /orders/{orderId}/address:
    put:
      operationId: changeDeliveryAddress
      tags: [Orders]
      summary: Change the delivery address
      description: Redirects a package to another home or workplace.
      parameters:
      - {name: orderId, in: path, required: true, schema: {type: string}, description: The order number}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [address]
              properties:
                address: {type: string}
      responses: {'200': {description: OK}}
  /orders/{orderId}/slot:
    put:
      operationId: updateSlot
      tags: [Orders]
      summary: Update slot
      description: Updates the slot.
      parameters:
      - {name: orderId, in: path, required: true, schema: {type: string}, description: The order number}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [slotId]
              properties:
                slotId: {type: string}
      responses: {'200': {description: OK}}
  /rma:
    post:
      operationId: createRma
      tags: [Orders]
      summary: Create RMA
      description: Creates an RMA record in the OMS.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [orderId, reasonCode]
              properties:
                orderId: {type: string, description: The order number}
                reasonCode: {type: string}
      responses: {'201': {description: Created}}
  /claims/damage:
    post:
      operationId: reportDamage
      tags: [Claims]
      summary: Report a damaged package
      description: Opens a compensation claim when the contents came broken, wet or crushed.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [orderId, details]
              properties:
                orderId: {type: string, description: The order number}
                details: {type: string}
      responses: {'201': {description: Created}}
  /orders/{orderId}/cod:
    get:
      operationId: getCod
      tags: [Payments]
      parameters:
      - {name: orderId, in: path, required: true, schema: {type: string}, description: The order number}
      responses: {'200': {description: OK}}
  /orders/{orderId}/customs:
    get:
      operationId: getCustomsCharges
      tags: [Payments]
      summary: Get customs charges
      description: Gives the import duty and tax owed on an international package.
      parameters:
      - {name: orderId, in: path, required: true, schema: {type: string}, description: The order number}
      responses: {'200': {description: OK}}
  /branches:
    get:
      operationId: findBranch
      tags: [Locations]
      summary: Find a branch
      description: Gives the nearest branch or locker, with its opening hours.
      parameters:
      - {name: city, in: query, required: true, schema: {type: string}}
      responses: {'200': {description: OK}}
