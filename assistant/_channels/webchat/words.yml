# The widget's own words, by language code in lower case. The translations are model-written.

en:
  title: Chat
  open: Chat with us
  close: Close the chat
  log: Conversation
  message: Write a message
  send: Send
  restart: New conversation
  question: Clear this conversation from this device, and start a new one?
  confirm: Start again
  cancel: Cancel
  offline: Offline. Trying to reconnect…
  waiting: Waiting to be sent
  refused: Not sent.
  retry: Try again
  typing: The assistant is typing
  unread: New messages
  user: You
  bot: Assistant
  agent: Support team
  image: Image

ar:
  title: محادثة
  open: تحدث معنا
  close: إغلاق المحادثة
  log: المحادثة
  message: اكتب رسالة
  send: إرسال
  restart: محادثة جديدة
  question: هل تريد مسح هذه المحادثة من هذا الجهاز وبدء محادثة جديدة؟
  confirm: البدء من جديد
  cancel: إلغاء
  offline: لا يوجد اتصال. تجري إعادة الاتصال…
  waiting: في انتظار الإرسال
  refused: لم تُرسل.
  retry: إعادة المحاولة
  typing: المساعد يكتب
  unread: رسائل جديدة
  user: أنت
  bot: المساعد
  agent: فريق الدعم
  image: صورة

de:
  title: Chat
  open: Mit uns chatten
  close: Chat schließen
  log: Unterhaltung
  message: Nachricht schreiben
  send: Senden
  restart: Neue Unterhaltung
  question: Diese Unterhaltung von diesem Gerät entfernen und eine neue beginnen?
  confirm: Neu beginnen
  cancel: Abbrechen
  offline: Offline. Verbindung wird wiederhergestellt…
  waiting: Wartet auf Versand
  refused: Nicht gesendet.
  retry: Erneut versuchen
  typing: Der Assistent schreibt
  unread: Neue Nachrichten
  user: Sie
  bot: Assistent
  agent: Support-Team
  image: Bild

es:
  title: Chat
  open: Chatea con nosotros
  close: Cerrar el chat
  log: Conversación
  message: Escribe un mensaje
  send: Enviar
  restart: Nueva conversación
  question: ¿Quitar esta conversación de este dispositivo y empezar otra?
  confirm: Empezar de nuevo
  cancel: Cancelar
  offline: Sin conexión. Intentando reconectar…
  waiting: Pendiente de envío
  refused: No enviado.
  retry: Reintentar
  typing: El asistente está escribiendo
  unread: Mensajes nuevos
  user: Tú
  bot: Asistente
  agent: Equipo de soporte
  image: Imagen

fa:
  title: گفتگو
  open: با ما گفتگو کنید
  close: بستن گفتگو
  log: گفتگو
  message: پیامی بنویسید
  send: ارسال
  restart: گفتگوی جدید
  question: این گفتگو از این دستگاه پاک شود و گفتگوی جدیدی آغاز شود؟
  confirm: شروع دوباره
  cancel: لغو
  offline: اتصال قطع است. در حال اتصال دوباره…
  waiting: در انتظار ارسال
  refused: ارسال نشد.
  retry: تلاش دوباره
  typing: دستیار در حال نوشتن است
  unread: پیام جدید
  user: شما
  bot: دستیار
  agent: تیم پشتیبانی
  image: تصویر

fr:
  title: Chat
  open: Discuter avec nous
  close: Fermer le chat
  log: Conversation
  message: Écrivez un message
  send: Envoyer
  restart: Nouvelle conversation
  question: Effacer cette conversation de cet appareil et en commencer une autre ?
  confirm: Recommencer
  cancel: Annuler
  offline: Hors ligne. Reconnexion en cours…
  waiting: En attente d’envoi
  refused: Non envoyé.
  retry: Réessayer
  typing: L’assistant écrit
  unread: Nouveaux messages
  user: Vous
  bot: Assistant
  agent: Équipe d’assistance
  image: Image

he:
  title: צ׳אט
  open: דברו איתנו
  close: סגירת הצ׳אט
  log: שיחה
  message: כתבו הודעה
  send: שליחה
  restart: שיחה חדשה
  question: להסיר את השיחה מהמכשיר הזה ולהתחיל שיחה חדשה?
  confirm: להתחיל מחדש
  cancel: ביטול
  offline: אין חיבור. מנסים להתחבר מחדש…
  waiting: ממתינה לשליחה
  refused: לא נשלחה.
  retry: ניסיון נוסף
  typing: העוזר מקליד
  unread: הודעות חדשות
  user: אני
  bot: העוזר
  agent: צוות התמיכה
  image: תמונה

hi:
  title: चैट
  open: हमसे चैट करें
  close: चैट बंद करें
  log: बातचीत
  message: संदेश लिखें
  send: भेजें
  restart: नई बातचीत
  question: इस डिवाइस से यह बातचीत हटाकर नई बातचीत शुरू करें?
  confirm: फिर से शुरू करें
  cancel: रद्द करें
  offline: ऑफ़लाइन। फिर से जुड़ने की कोशिश जारी है…
  waiting: भेजा जाना बाकी है
  refused: नहीं भेजा गया।
  retry: फिर कोशिश करें
  typing: सहायक लिख रहा है
  unread: नए संदेश
  user: आप
  bot: सहायक
  agent: सहायता टीम
  image: चित्र

id:
  title: Obrolan
  open: Mengobrol dengan kami
  close: Tutup obrolan
  log: Percakapan
  message: Tulis pesan
  send: Kirim
  restart: Percakapan baru
  question: Hapus percakapan ini dari perangkat ini dan mulai yang baru?
  confirm: Mulai lagi
  cancel: Batal
  offline: Offline. Mencoba menyambung kembali…
  waiting: Menunggu dikirim
  refused: Tidak terkirim.
  retry: Coba lagi
  typing: Asisten sedang mengetik
  unread: Pesan baru
  user: Anda
  bot: Asisten
  agent: Tim dukungan
  image: Gambar

it:
  title: Chat
  open: Chatta con noi
  close: Chiudi la chat
  log: Conversazione
  message: Scrivi un messaggio
  send: Invia
  restart: Nuova conversazione
  question: Rimuovere questa conversazione dal dispositivo e iniziarne una nuova?
  confirm: Ricomincia
  cancel: Annulla
  offline: Offline. Riconnessione in corso…
  waiting: In attesa di invio
  refused: Non inviato.
  retry: Riprova
  typing: L’assistente sta scrivendo
  unread: Nuovi messaggi
  user: Tu
  bot: Assistente
  agent: Team di assistenza
  image: Immagine

ja:
  title: チャット
  open: チャットで相談
  close: チャットを閉じる
  log: 会話
  message: メッセージを入力
  send: 送信
  restart: 新しい会話
  question: この端末から会話を消去して、新しい会話を始めますか？
  confirm: 新しく始める
  cancel: キャンセル
  offline: オフラインです。再接続しています…
  waiting: 送信待ち
  refused: 送信できませんでした。
  retry: 再試行
  typing: アシスタントが入力中
  unread: 新着メッセージ
  user: あなた
  bot: アシスタント
  agent: サポート担当
  image: 画像

ko:
  title: 채팅
  open: 채팅으로 문의하기
  close: 채팅 닫기
  log: 대화
  message: 메시지를 입력하세요
  send: 보내기
  restart: 새 대화
  question: 이 기기에서 대화를 지우고 새 대화를 시작할까요?
  confirm: 새로 시작
  cancel: 취소
  offline: 오프라인입니다. 다시 연결하는 중…
  waiting: 전송 대기 중
  refused: 전송되지 않았습니다.
  retry: 다시 시도
  typing: 어시스턴트가 입력 중
  unread: 새 메시지
  user: 나
  bot: 어시스턴트
  agent: 상담원
  image: 이미지

nl:
  title: Chat
  open: Chat met ons
  close: Chat sluiten
  log: Gesprek
  message: Schrijf een bericht
  send: Versturen
  restart: Nieuw gesprek
  question: Dit gesprek van dit apparaat wissen en een nieuw gesprek beginnen?
  confirm: Opnieuw beginnen
  cancel: Annuleren
  offline: Offline. Opnieuw verbinden…
  waiting: Wacht op verzending
  refused: Niet verzonden.
  retry: Opnieuw proberen
  typing: De assistent typt
  unread: Nieuwe berichten
  user: U
  bot: Assistent
  agent: Klantenservice
  image: Afbeelding

pl:
  title: Czat
  open: Porozmawiaj z nami
  close: Zamknij czat
  log: Rozmowa
  message: Napisz wiadomość
  send: Wyślij
  restart: Nowa rozmowa
  question: Usunąć tę rozmowę z tego urządzenia i rozpocząć nową?
  confirm: Zacznij od nowa
  cancel: Anuluj
  offline: Brak połączenia. Łączenie ponownie…
  waiting: Czeka na wysłanie
  refused: Nie wysłano.
  retry: Spróbuj ponownie
  typing: Asystent pisze
  unread: Nowe wiadomości
  user: Ty
  bot: Asystent
  agent: Zespół wsparcia
  image: Obraz

pt:
  title: Chat
  open: Abrir o chat
  close: Fechar o chat
  log: Conversa
  message: Escreva uma mensagem
  send: Enviar
  restart: Nova conversa
  question: Apagar esta conversa deste dispositivo e começar outra?
  confirm: Recomeçar
  cancel: Cancelar
  offline: Sem conexão. Tentando reconectar…
  waiting: Aguardando envio
  refused: Não enviada.
  retry: Tentar novamente
  typing: O assistente está escrevendo
  unread: Novas mensagens
  user: Você
  bot: Assistente
  agent: Atendimento
  image: Imagem

ru:
  title: Чат
  open: Написать нам
  close: Закрыть чат
  log: Диалог
  message: Напишите сообщение
  send: Отправить
  restart: Новый диалог
  question: Убрать этот диалог с устройства и начать новый?
  confirm: Начать заново
  cancel: Отмена
  offline: Нет соединения. Подключаемся…
  waiting: Ожидает отправки
  refused: Не отправлено.
  retry: Повторить
  typing: Ассистент печатает
  unread: Новые сообщения
  user: Вы
  bot: Ассистент
  agent: Служба поддержки
  image: Изображение

sv:
  title: Chatt
  open: Chatta med oss
  close: Stäng chatten
  log: Konversation
  message: Skriv ett meddelande
  send: Skicka
  restart: Ny konversation
  question: Ta bort konversationen från den här enheten och starta en ny?
  confirm: Börja om
  cancel: Avbryt
  offline: Offline. Försöker ansluta igen…
  waiting: Väntar på att skickas
  refused: Inte skickat.
  retry: Försök igen
  typing: Assistenten skriver
  unread: Nya meddelanden
  user: Du
  bot: Assistent
  agent: Kundtjänst
  image: Bild

tr:
  title: Sohbet
  open: Bizimle sohbet edin
  close: Sohbeti kapat
  log: Konuşma
  message: Bir mesaj yazın
  send: Gönder
  restart: Yeni konuşma
  question: Bu konuşma bu cihazdan silinip yenisi başlatılsın mı?
  confirm: Yeniden başla
  cancel: İptal
  offline: Çevrimdışı. Yeniden bağlanılıyor…
  waiting: Gönderilmeyi bekliyor
  refused: Gönderilemedi.
  retry: Tekrar dene
  typing: Asistan yazıyor
  unread: Yeni mesajlar
  user: Siz
  bot: Asistan
  agent: Destek ekibi
  image: Görsel

uk:
  title: Чат
  open: Написати нам
  close: Закрити чат
  log: Розмова
  message: Напишіть повідомлення
  send: Надіслати
  restart: Нова розмова
  question: Прибрати цю розмову з пристрою та почати нову?
  confirm: Почати знову
  cancel: Скасувати
  offline: Немає з’єднання. Підключаємося…
  waiting: Очікує надсилання
  refused: Не надіслано.
  retry: Повторити
  typing: Асистент пише
  unread: Нові повідомлення
  user: Ви
  bot: Асистент
  agent: Служба підтримки
  image: Зображення

vi:
  title: Trò chuyện
  open: Trò chuyện với chúng tôi
  close: Đóng cửa sổ trò chuyện
  log: Cuộc trò chuyện
  message: Nhập tin nhắn
  send: Gửi
  restart: Cuộc trò chuyện mới
  question: Xóa cuộc trò chuyện này khỏi thiết bị và bắt đầu cuộc mới?
  confirm: Bắt đầu lại
  cancel: Hủy
  offline: Mất kết nối. Đang kết nối lại…
  waiting: Đang chờ gửi
  refused: Chưa gửi được.
  retry: Thử lại
  typing: Trợ lý đang nhập
  unread: Tin nhắn mới
  user: Bạn
  bot: Trợ lý
  agent: Nhóm hỗ trợ
  image: Hình ảnh

zh:
  title: 在线咨询
  open: 与我们交谈
  close: 关闭对话
  log: 对话
  message: 输入消息
  send: 发送
  restart: 新对话
  question: 从此设备清除这段对话并开始新对话？
  confirm: 重新开始
  cancel: 取消
  offline: 已离线，正在重新连接…
  waiting: 等待发送
  refused: 未发送。
  retry: 重试
  typing: 助手正在输入
  unread: 新消息
  user: 你
  bot: 助手
  agent: 客服
  image: 图片

zh-hant: &traditional
  title: 線上諮詢
  open: 與我們交談
  close: 關閉對話
  log: 對話
  message: 輸入訊息
  send: 傳送
  restart: 新對話
  question: 從此裝置清除這段對話並開始新對話？
  confirm: 重新開始
  cancel: 取消
  offline: 已離線，正在重新連線…
  waiting: 等待傳送
  refused: 未傳送。
  retry: 重試
  typing: 助理正在輸入
  unread: 新訊息
  user: 你
  bot: 助理
  agent: 客服
  image: 圖片
zh-hk: *traditional
zh-tw: *traditional
