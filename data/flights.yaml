openapi: 3.1.0
info:
  title: Airline API
  version: '1.0'
  description: A made-up airline, described in Arabic and English.
servers:
- url: https://airline.example/v1
paths:
  /flights/next:
    get:
      operationId: getNextDeparture
      tags: [Flights]
      summary: Find the next departure | أقرب موعد إقلاع
      description: |
        Gives the time of the earliest upcoming flight on a route. Use it when a traveller asks how soon they can fly.

        يعرض موعد أول رحلة قادمة على خط معيّن. يُستخدم عندما يسأل المسافر متى تقلع الرحلة التالية.
      parameters:
      - {name: origin, in: query, required: true, schema: {type: string}, description: The city of departure}
      - {name: destination, in: query, required: true, schema: {type: string}, description: The city of arrival}
      responses: {'200': {description: OK}}
  /flights:
    get:
      operationId: searchFlights
      tags: [Flights]
      summary: Search flights by date | البحث عن رحلات بتاريخ محدد
      description: |
        Lists the flights between two cities on a chosen day, with the seats still for sale. Use it when someone is planning a trip.

        يعرض الرحلات المتاحة بين مدينتين في يوم يختاره المسافر. يُستخدم عند التخطيط للسفر.
      parameters:
      - {name: origin, in: query, required: true, schema: {type: string}, description: The city of departure}
      - {name: destination, in: query, required: true, schema: {type: string}, description: The city of arrival}
      - {name: date, in: query, required: true, schema: {type: string}, description: 'The day, as YYYY-MM-DD'}
      - {name: passengers, in: query, required: false, schema: {type: integer}}
      responses: {'200': {description: OK}}
  /flights/{flightNumber}/status:
    get:
      operationId: getFlightStatus
      tags: [Flights]
      summary: Check whether a flight is on time | حالة الرحلة
      description: |
        Says whether a flight is on schedule, delayed, in the air or has landed. Use it for travellers and for people meeting them.

        يبيّن هل الطائرة في موعدها أم متأخرة أم هبطت. يُستخدم للمسافرين ولمن ينتظر وصولهم.
      parameters:
      - {name: flightNumber, in: path, required: true, schema: {type: string}, description: 'The flight number, such as XY204'}
      - {name: date, in: query, required: false, schema: {type: string}, description: 'The day, as YYYY-MM-DD'}
      responses: {'200': {description: OK}}
  /flights/{flightNumber}/gate:
    get:
      operationId: getDepartureGate
      tags: [Flights]
      summary: Find the gate and terminal | البوابة والصالة
      description: |
        Gives the terminal and the boarding gate of a flight. Use it when a traveller asks where to go at the airport.

        يعرض رقم الصالة وبوابة الصعود. يُستخدم عندما يسأل المسافر إلى أين يتجه في المطار.
      parameters:
      - {name: flightNumber, in: path, required: true, schema: {type: string}, description: 'The flight number, such as XY204'}
      responses: {'200': {description: OK}}
  /fares:
    get:
      operationId: getFares
      tags: [Flights]
      summary: Get ticket prices | أسعار التذاكر
      description: |
        Quotes the fares for a route and points out the cheapest days. Use it when someone asks what a ticket costs.

        يعرض سعر التذكرة إلى وجهة ما وأرخص الأيام. يُستخدم عند السؤال عن تكلفة السفر.
      parameters:
      - {name: origin, in: query, required: true, schema: {type: string}, description: The city of departure}
      - {name: destination, in: query, required: true, schema: {type: string}, description: The city of arrival}
      - {name: month, in: query, required: false, schema: {type: string}}
      responses: {'200': {description: OK}}
  /destinations:
    get:
      operationId: listDestinations
      tags: [Flights]
      summary: List the destinations we serve | الوجهات التي نسافر إليها
      description: |
        Lists the cities and countries in our network. Use it when someone asks whether we fly to a place.

        يعرض المدن والدول التي تصل إليها طائراتنا. يُستخدم عند السؤال هل نسيّر رحلات إلى بلد ما.
      parameters:
      - {name: country, in: query, required: false, schema: {type: string}}
      responses: {'200': {description: OK}}
  /bookings:
    post:
      operationId: createBooking
      tags: [Bookings]
      summary: Book a new ticket | شراء تذكرة جديدة
      description: |
        Reserves a place on a chosen flight and issues the ticket. Use it once the traveller has decided to buy.

        يحجز مكانًا على رحلة مختارة ويصدر التذكرة. يُستخدم عندما يقرر المسافر أن يحجز.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [flightNumber, date, passengerName]
              properties:
                flightNumber: {type: string, description: 'The flight number, such as XY204'}
                date: {type: string, description: 'The day, as YYYY-MM-DD'}
                passengerName: {type: string}
      responses: {'201': {description: Created}}
  /bookings/{reference}:
    get:
      operationId: getBooking
      tags: [Bookings]
      summary: Read a booking's details | تفاصيل الحجز
      description: |
        Shows the itinerary and the passengers, and whether the reservation is confirmed.

        يعرض خط السير وأسماء المسافرين وهل الحجز مؤكد.
      parameters:
      - {name: reference, in: path, required: true, schema: {type: string}, description: The six-character booking reference}
      responses: {'200': {description: OK}}
    delete:
      operationId: cancelBooking
      tags: [Bookings]
      summary: Cancel a booking | إلغاء الحجز
      description: |
        Cancels the reservation and voids its tickets. Use it when the traveller no longer wants to travel.

        يلغي الحجز وتذاكره نهائيًا. يُستخدم عندما يعدل المسافر عن السفر ويطلب إلغاء رحلته.
      parameters:
      - {name: reference, in: path, required: true, schema: {type: string}, description: The six-character booking reference}
      responses: {'200': {description: OK}}
  /bookings/{reference}/date:
    patch:
      operationId: rescheduleBooking
      tags: [Bookings]
      summary: Move a trip to another day | تغيير تاريخ السفر
      description: |
        Postpones a booked trip or brings it forward, and quotes any difference in fare.

        يؤجل الرحلة المحجوزة أو يقدّمها إلى يوم آخر، ويحسب فرق السعر.
      parameters:
      - {name: reference, in: path, required: true, schema: {type: string}, description: The six-character booking reference}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [newDate]
              properties:
                newDate: {type: string}
      responses: {'200': {description: OK}}
  /bookings/{reference}/name:
    patch:
      operationId: correctPassengerName
      tags: [Bookings]
      summary: Correct a passenger's name | تصحيح اسم المسافر
      description: |
        Fixes a misspelt name so that the ticket agrees with the passport.

        يصحح خطأ في كتابة الاسم على التذكرة ليطابق جواز السفر.
      parameters:
      - {name: reference, in: path, required: true, schema: {type: string}, description: The six-character booking reference}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [correctName]
              properties:
                correctName: {type: string}
      responses: {'200': {description: OK}}
  /bookings/{reference}/upgrade:
    post:
      operationId: upgradeCabin
      tags: [Bookings]
      summary: Upgrade to business or first class | ترقية درجة السفر
      description: |
        Moves a passenger from economy to a higher cabin, for money or for miles.

        ينقل المسافر من الدرجة السياحية إلى درجة رجال الأعمال أو الأولى، نقدًا أو بالأميال.
      parameters:
      - {name: reference, in: path, required: true, schema: {type: string}, description: The six-character booking reference}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [cabin]
              properties:
                cabin: {type: string}
      responses: {'201': {description: Created}}
  /bookings/{reference}/payments:
    post:
      operationId: payForBooking
      tags: [Payments]
      summary: Pay for a booking | دفع قيمة الحجز
      description: |
        Takes payment by card or wallet for an unpaid reservation, or tries again after a declined payment.

        يسدد قيمة حجز غير مدفوع بالبطاقة أو المحفظة، أو يعيد المحاولة بعد رفض الدفع.
      parameters:
      - {name: reference, in: path, required: true, schema: {type: string}, description: The six-character booking reference}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [paymentMethod]
              properties:
                paymentMethod: {type: string}
      responses: {'201': {description: Created}}
  /bookings/{reference}/invoice:
    get:
      operationId: getInvoice
      tags: [Payments]
      summary: Send the invoice | إرسال الفاتورة
      description: |
        E-mails the receipt or the tax invoice for a paid ticket, for an expense claim for instance.

        يرسل إيصال الدفع أو الفاتورة الضريبية إلى البريد الإلكتروني.
      parameters:
      - {name: reference, in: path, required: true, schema: {type: string}, description: The six-character booking reference}
      - {name: email, in: query, required: false, schema: {type: string}}
      responses: {'200': {description: OK}}
  /refunds:
    post:
      operationId: requestRefund
      tags: [Payments]
      summary: Ask for a refund | طلب استرداد المبلغ
      description: |
        Opens a request to return the money paid for an unused ticket.

        يفتح طلبًا لاسترجاع المال المدفوع في تذكرة لم تُستخدم.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reference]
              properties:
                reference: {type: string, description: The six-character booking reference}
      responses: {'201': {description: Created}}
  /refunds/{refundId}:
    get:
      operationId: getRefundStatus
      tags: [Payments]
      summary: Follow up a refund | متابعة طلب الاسترداد
      description: |
        Says how far an earlier refund request has come. Use it when the traveller is still waiting for the money.

        يبيّن أين وصل طلب استرداد سابق. يُستخدم عندما لم يصل المبلغ إلى حساب المسافر بعد.
      parameters:
      - {name: refundId, in: path, required: true, schema: {type: string}}
      responses: {'200': {description: OK}}
  /flights/{flightNumber}/seat-map:
    get:
      operationId: getSeatMap
      tags: [Seats]
      summary: Show the free seats | خريطة المقاعد الشاغرة
      description: |
        Shows the cabin layout and which seats are still empty, with their legroom.

        يعرض مخطط الطائرة والمقاعد التي ما زالت شاغرة.
      parameters:
      - {name: flightNumber, in: path, required: true, schema: {type: string}, description: 'The flight number, such as XY204'}
      responses: {'200': {description: OK}}
  /bookings/{reference}/seat:
    put:
      operationId: changeSeat
      tags: [Seats]
      summary: Choose or change a seat | اختيار المقعد أو تغييره
      description: |
        Gives the passenger a different seat, such as a window, an aisle or one beside their family.

        يبدّل مقعد المسافر بمقعد آخر، عند النافذة أو الممر أو بجوار عائلته.
      parameters:
      - {name: reference, in: path, required: true, schema: {type: string}, description: The six-character booking reference}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [seatNumber]
              properties:
                seatNumber: {type: string}
      responses: {'200': {description: OK}}
  /check-ins:
    post:
      operationId: checkIn
      tags: [Check-in]
      summary: Check in online | تسجيل الوصول عبر الإنترنت
      description: |
        Completes check-in before the traveller reaches the airport, from 48 hours before departure.

        ينهي إجراءات السفر قبل الذهاب إلى المطار، ابتداءً من 48 ساعة قبل الإقلاع.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reference]
              properties:
                reference: {type: string, description: The six-character booking reference}
      responses: {'201': {description: Created}}
  /check-ins/{reference}/boarding-pass:
    get:
      operationId: getBoardingPass
      tags: [Check-in]
      summary: Send the boarding pass | بطاقة صعود الطائرة
      description: |
        Sends the boarding pass to the traveller's phone, or sends it again if it is lost.

        يرسل بطاقة الصعود إلى هاتف المسافر، أو يعيد إرسالها إن فُقدت.
      parameters:
      - {name: reference, in: path, required: true, schema: {type: string}, description: The six-character booking reference}
      responses: {'200': {description: OK}}
  /baggage/allowance:
    get:
      operationId: getBaggageAllowance
      tags: [Baggage]
      summary: Get the baggage allowance | حدود وزن الأمتعة
      description: |
        Says how many bags and kilos a ticket includes, in the hold and as hand luggage.

        يبيّن عدد الحقائب والكيلوغرامات التي تشملها التذكرة مجانًا، في الشحن وداخل الطائرة.
      parameters:
      - {name: cabin, in: query, required: false, schema: {type: string}}
      responses: {'200': {description: OK}}
  /bookings/{reference}/extra-baggage:
    post:
      operationId: buyExtraBaggage
      tags: [Baggage]
      summary: Buy extra baggage | شراء وزن إضافي
      description: |
        Adds another suitcase or excess weight to a booking, for a fee.

        يضيف حقيبة أخرى أو وزنًا زائدًا إلى الحجز مقابل رسوم.
      parameters:
      - {name: reference, in: path, required: true, schema: {type: string}, description: The six-character booking reference}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [kilos]
              properties:
                kilos: {type: integer}
      responses: {'201': {description: Created}}
  /baggage/claims:
    post:
      operationId: reportBaggageProblem
      tags: [Baggage]
      summary: Report a lost or damaged bag | الإبلاغ عن حقيبة مفقودة أو تالفة
      description: |
        Opens a claim when a suitcase did not come out at the airport, or came out broken.

        يفتح بلاغًا عندما تضيع حقيبة المسافر في المطار أو تصل مكسورة.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [bagTag]
              properties:
                bagTag: {type: string}
      responses: {'201': {description: Created}}
  /baggage/restricted-items:
    get:
      operationId: listRestrictedItems
      tags: [Baggage]
      summary: Check what may be carried | المواد الممنوعة على الطائرة
      description: |
        Says whether an item may go on board, such as liquids, perfume, batteries or medicine.

        يبيّن هل يجوز حمل غرض ما على الطائرة، كالسوائل والعطور والبطاريات والأدوية.
      parameters:
      - {name: item, in: query, required: false, schema: {type: string}}
      responses: {'200': {description: OK}}
  /bookings/{reference}/meal:
    put:
      operationId: chooseMeal
      tags: [Services]
      summary: Order a special meal | طلب وجبة خاصة
      description: |
        Orders vegetarian, diabetic, gluten-free or children's food for the flight.

        يطلب طعامًا نباتيًا أو لمرضى السكري أو خاليًا من الغلوتين أو للأطفال أثناء الرحلة.
      parameters:
      - {name: reference, in: path, required: true, schema: {type: string}, description: The six-character booking reference}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [mealType]
              properties:
                mealType: {type: string}
      responses: {'200': {description: OK}}
  /bookings/{reference}/assistance:
    post:
      operationId: requestAssistance
      tags: [Services]
      summary: Request a wheelchair or assistance | طلب كرسي متحرك أو مرافق
      description: |
        Arranges support at the airport for an elderly, ill or disabled passenger.

        يرتّب المرافقة في المطار لكبار السن والمرضى وذوي الإعاقة.
      parameters:
      - {name: reference, in: path, required: true, schema: {type: string}, description: The six-character booking reference}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [assistanceType]
              properties:
                assistanceType: {type: string}
      responses: {'201': {description: Created}}
  /bookings/{reference}/pets:
    post:
      operationId: addPet
      tags: [Services]
      summary: Travel with a pet | السفر مع حيوان أليف
      description: |
        Registers a cat, a dog or a falcon to travel with its owner.

        يسجّل قطة أو كلبًا أو صقرًا للسفر مع صاحبه.
      parameters:
      - {name: reference, in: path, required: true, schema: {type: string}, description: The six-character booking reference}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [animal]
              properties:
                animal: {type: string}
      responses: {'201': {description: Created}}
  /travel-documents:
    get:
      operationId: getTravelRequirements
      tags: [Services]
      summary: Check visa and passport rules | متطلبات التأشيرة والجواز
      description: |
        Says which visa, passport validity and vaccinations a destination requires.

        يبيّن التأشيرة (الفيزا) وصلاحية الجواز والتطعيمات المطلوبة لدخول بلد ما.
      parameters:
      - {name: destination, in: query, required: true, schema: {type: string}, description: The city of arrival}
      - {name: nationality, in: query, required: true, schema: {type: string}}
      responses: {'200': {description: OK}}
  /loyalty/{memberId}/miles:
    get:
      operationId: getMilesBalance
      tags: [Loyalty]
      summary: Get the miles balance | رصيد الأميال
      description: |
        Gives a frequent flyer's points and membership tier.

        يعرض نقاط المسافر الدائم وفئة عضويته.
      parameters:
      - {name: memberId, in: path, required: true, schema: {type: string}}
      responses: {'200': {description: OK}}
  /complaints:
    post:
      operationId: fileComplaint
      tags: [Services]
      summary: File a complaint | تقديم شكوى
      description: |
        Records a complaint about the crew, the staff or the service on a trip.

        يسجّل شكوى من سوء معاملة الطاقم أو الموظفين أو من مستوى الخدمة.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [details]
              properties:
                details: {type: string}
      responses: {'201': {description: Created}}
