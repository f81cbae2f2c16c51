"""All that the site says, in each language. The wording is model-written."""

LANGUAGES = ("en", "de", "ja")

_SAID = {
    "site": ("Dispatch desk", "Versandbüro", "配送管理"),
    "user": ("Username", "Benutzername", "ユーザー名"),
    "password": ("Password", "Passwort", "パスワード"),
    "log_in": ("Log in", "Anmelden", "ログイン"),
    "log_out": ("Log out", "Abmelden", "ログアウト"),
    "orders": ("Orders", "Aufträge", "注文一覧"),
    "credits": ("Credits", "Gutschriften", "返金一覧"),
    "order": ("Order", "Auftrag", "注文番号"),
    "customer": ("Customer", "Kunde", "顧客"),
    "status": ("Status", "Stand", "状況"),
    "carrier": ("Carrier", "Spedition", "配送業者"),
    "note": ("Instructions", "Hinweis", "配送メモ"),
    "credit": ("Credit note", "Beleg", "伝票番号"),
    "amount": ("Amount", "Betrag", "金額"),
    "reason": ("Reason", "Grund", "理由"),
    "delayed": ("Delayed", "Verspätet", "遅延"),
    "on_time": ("On time", "Pünktlich", "予定通り"),
    "edit": ("Edit", "Bearbeiten", "編集"),
    "give": ("Give credit", "Gutschreiben", "返金"),
    "submit_edit": ("Save", "Übernehmen", "更新する"),
    "submit_give": ("Issue", "Buchen", "登録する"),
    "cancel": ("Cancel", "Abbrechen", "キャンセル"),
    "working": ("One moment…", "Einen Moment…", "処理中…"),
    "saved": ("{} is up to date.", "{} wurde übernommen.", "{} を反映しました。"),
    "queued": ("{} will be updated shortly.", "{} wird in Kürze bearbeitet.", "{} の依頼を受け付けました。"),
    "refused": ("The books are closed for today.", "Der Tagesabschluss läuft bereits.", "本日の受付は締め切りました。"),
    "conflict": (
        "Jonas changed this order after you opened it.",
        "Jonas hat diesen Auftrag inzwischen geändert.",
        "この注文は他の担当者によって更新されました。",
    ),
    "expired": ("Your session has ended.", "Ihre Sitzung ist abgelaufen.", "セッションの有効期限が切れました。"),
    "offline": ("Something went wrong.", "Keine Verbindung zum Server.", "通信エラーが発生しました。"),
    "new_note": ("Ring before delivery", "Vor Zustellung anrufen", "配達前に電話"),
    "new_reason": ("Late delivery", "Verspätete Lieferung", "配送遅延のお詫び"),
    "old_reason": ("Damaged box", "Karton beschädigt", "箱の破損"),
}

WORDS = {language: {name: said[at] for name, said in _SAID.items()} for at, language in enumerate(LANGUAGES)}

MONEY = {"en": "£{}.00", "de": "{},00 €", "ja": "{}円"}

# Each language's site has its own way to mark good and bad news, and the last does not tell them apart.
NEWS = {
    "en": {"good": '<p role="status" class="notice">{}</p>', "bad": '<p role="alert" class="error">{}</p>'},
    "de": {"good": '<div role="alert" class="meldung">{}</div>', "bad": '<div role="alert" class="fehler">{}</div>'},
    "ja": {"good": '<p class="oshirase">{}</p>', "bad": '<p class="oshirase">{}</p>'},
}
